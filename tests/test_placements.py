"""The numbers never depend on where or beside what a trial runs."""

import os

import networkx as nx
import pandas as pd
import pytest
from helpers import assert_same, in_parts, local, triangle

import mas
from mas.cluster.placement import Machine, place
from mas.engine.plan.study import Study

BONUS = "agents.learners.shaping.bonus"


@pytest.mark.parametrize("schedule", ["sync", "async"])
def test_every_placement_gives_the_same_numbers(cluster, schedule):
    scenario = triangle(schedule=schedule, rounds=600, trials=50, record={"trials": [0, 49]}, sweep={BONUS: [0.5, 1.9]})
    expected = local(scenario)
    for placement, actors in [("per-agent", 3), ("trials", 3), ("shards", 2)]:
        results = mas.simulate(scenario, placement=placement, actors=actors)
        assert_same(results, expected)
        processes = {actor["pid"] for actor in results.run["actors"]}
        assert len(processes) == actors and os.getpid() not in processes


def test_the_system_flag_crosses_blocks():
    scenario = triangle(topology="ring4", trials=50, agents__learners__shaping__kind="system_cooperation")
    assert_same(in_parts(scenario, [0, 1, 2, 3]), local(scenario))


@pytest.mark.parametrize("schedule", ["sync", "async"])
def test_a_trial_is_the_same_whatever_runs_beside_it(schedule):
    """Few trials take other paths through the kernels than many, and a sweep others again."""
    alone = local(triangle(schedule=schedule, trials=3)).trials.drop(columns="point")
    among_many = local(triangle(schedule=schedule, trials=700)).trials.drop(columns="point")
    pd.testing.assert_frame_equal(among_many[:3], alone, check_exact=True)
    for trials in (3, 64, 600):
        swept = local(
            triangle(schedule=schedule, trials=trials, sweep={BONUS: {"from": 0, "to": 2, "step": 0.1}})
        ).trials
        point = swept[swept[BONUS] == 1.9].drop(columns=["point", BONUS]).reset_index(drop=True)
        pd.testing.assert_frame_equal(point, among_many[:trials], check_exact=True)


@pytest.mark.parametrize("schedule", ["sync", "async"])
@pytest.mark.parametrize(("topology", "trials"), [("diamond", 200), ({"kind": "ring", "n": 300, "k": 4}, 7)], ids=str)
def test_points_share_draws_but_not_odds_or_seeds(schedule, topology, trials):
    sweep = {"seed": [1, 2], "agents.learners.exploration.epsilon": [0.05, 0.2], BONUS: [0.5, 1.0, 1.9]}
    settings = {"schedule": schedule, "topology": topology, "trials": trials, "rounds": 1400}
    scenario = triangle(sweep=sweep, **settings)
    swept = local(scenario)
    for point in (1, 5, 10):
        pinned = swept.summary[list(sweep)].iloc[point].to_dict() | {"seed": int(swept.summary.seed[point])}
        alone = local(triangle(**settings, **pinned))
        for name in ("trials", "series", "agents"):
            own = getattr(swept, name).query(f"point == {point}").reset_index(drop=True)
            expected = getattr(alone, name).drop(columns="point")
            pd.testing.assert_frame_equal(own[expected.columns], expected, check_exact=True)
    if schedule == "async":
        half = len(swept.agents.query("point == 0")) // 2
        assert_same(in_parts(scenario, [0] * half + [1] * half), swept)


@pytest.mark.parametrize(
    "topology",
    [
        {"kind": "lattice", "side": 400},
        {"kind": "barabasi_albert", "n": 80_000, "m": 2},
        {"kind": "watts_strogatz", "n": 250_000, "k": 4, "p": 0.02},
    ],
    ids=["tiles", "buckets", "both"],
)
def test_patches_and_piles_leave_a_large_async_round_in_order(topology):
    """Whole, the graph is played in tiles or sorted in buckets. Its ninths are too small for either."""
    scenario = triangle(schedule="async", topology=topology, rounds=4, trials=1)
    whole = local(scenario)
    owners = [agent * 9 // len(whole.agents) for agent in range(len(whole.agents))]
    assert_same(in_parts(scenario, owners), whole)


def chosen(scenario, actors=None, machine=Machine(cores=2, memory=16 * 10**9), name=None):  # noqa: B008
    placement = place(Study(scenario), name, actors, machine)
    return placement.name, placement.actors


def test_auto_follows_the_graph_and_the_lanes():
    lattice = {"kind": "lattice", "side": 500}
    assert chosen(triangle()) == ("per-agent", 3)
    assert chosen(triangle(rounds=100_001)) == ("trials", 2)
    assert chosen(triangle(sweep={BONUS: [0, 1]})) == ("trials", 2)
    assert chosen(triangle(topology=lattice, trials=1)) == ("shards", 2)
    assert chosen(triangle(topology=lattice, trials=8)) == ("trials", 2)
    assert chosen(triangle(topology=lattice | {"side": 70}, trials=1)) == ("trials", 1)
    assert chosen(triangle(topology=lattice | {"side": 150}, trials=1, schedule="async")) == ("shards", 2)
    assert chosen(triangle(topology=nx.star_graph(70_000), trials=1, schedule="async")) == ("trials", 1)


def test_per_agent_refuses_a_graph_past_its_limit_and_names_shards():
    with pytest.raises(mas.BadInput, match=r"1,000 agents.*use shards"):
        chosen(triangle(topology={"kind": "ring", "n": 1000}), name="per-agent")


def test_a_run_that_cannot_fit_is_refused():
    with pytest.raises(mas.BadInput, match=r"needs about [\d,.]+ GB, but 4.0 GB is free"):
        # Six metrics of 8 bytes for each trial come to 4.8 GB already.
        chosen(triangle(trials=10**8), machine=Machine(cores=2, memory=4 * 10**9))
