"""Results say whose numbers they are, and what was run.

Other numbers that can go wrong without an error are in test_imitation, test_sums, test_promises, test_real_steps and
test_simulations.
"""

import numpy as np
import pytest
from stopping import interrupted, short
from tiny import always, play, uncompiled  # noqa: F401

import mas

pytestmark = pytest.mark.usefixtures("uncompiled")


class Discerning(mas.QLearning):
    per_neighbour = True


def hub_among(schedule="sync", **keys):
    """With α = 1 and γ = 0, a value is the last payoff: 0 from Bo and 3 from the others. The hub keeps to C."""
    hub = {"learner": Discerning(alpha=1, gamma=0, initial=[9, -1]), "nodes": ["Hub"]}
    agents = {"hub": hub, "bo": always("D", "Bo"), "rest": always("C")}
    topology = {"kind": "edges", "edges": [["Hub", "Zoe"], ["Bo", "Hub"], ["Hub", "Ann"]]}
    keys = {"rounds": 2, "trials": 2, "record": {"trials": "all"}} | keys
    return mas.Scenario(game="prisoners_dilemma", topology=topology, agents=agents, schedule=schedule, **keys)


@pytest.mark.parametrize("schedule", ["sync", "async"])
def test_the_values_kept_for_each_neighbour_bear_its_label(tmp_path, schedule):
    results = mas.simulate(hub_among(schedule), "local", out=tmp_path / "run", report=False)
    expected = [(trial, "Hub", *pair) for trial in (0, 1) for pair in (("Ann", 3), ("Bo", 0), ("Zoe", 3))]
    for q in (results.q, mas.read_results(tmp_path / "run").q):
        assert sorted(zip(q.trial, q.label, q.neighbour, q.q_C, strict=True)) == expected


def test_a_value_written_for_such_an_agent_goes_into_all_its_tables():
    simulation = mas.start(hub_among())
    simulation.q[0, :, :, mas.DEFECT] = -7
    simulation.step()
    assert np.isnan(simulation.q).all()
    q = simulation.finish().q
    assert q.q_D.tolist() == [-7] * 3 + [-1] * 3 and q.q_C.sum() == 2 * (3 + 0 + 3)


def defectors(trials=6, **keys):
    """Who they are in each trial, and the payoff that follows."""
    agents = {"some": always("D", share=0.25, **keys), "rest": always("C")}
    results = play(agents, topology={"kind": "star", "n": 4}, trials=trials, record={"trials": "all"})
    return results.agents.query("group == 'some'").agent.tolist(), results.trials.payoff.tolist()


def test_a_share_falls_on_each_agent_equally_often_and_the_trials_follow_it():
    agents, payoffs = defectors(trials=80)
    assert np.bincount(agents) == pytest.approx(20, abs=4 * 3.9)
    # A game with the defector pays 5 in all, and any other 6.
    assert payoffs == [15 / 6 if agent == 0 else 17 / 6 for agent in agents]
    assert defectors() == defectors(resample="per_trial") == (agents[:6], payoffs[:6])
    assert defectors(resample="never")[0] == [agents[0]] * 6


def test_a_resumed_run_still_lists_what_was_changed(tmp_path):
    results = mas.resume(interrupted(short(game__T=4.5), tmp_path / "run"), report=False)
    assert "game.T" in results.run["changed"]
