import math

import numpy as np
import pytest
from tiny import always, play, table, uncompiled  # noqa: F401

pytestmark = pytest.mark.usefixtures("uncompiled")
MYOPIC = {"kind": "q_learning", "alpha": 1, "gamma": 0}
STRATEGIES = {
    "suspicious": {"learner": "tit_for_tat", "first_action": "D"},
    "alternator": {"learner": {"kind": "memory_one", "p": [0, 0, 1, 1]}},
}


def against(learner, action, rounds=1, game="prisoners_dilemma", **keys):
    return play({"one": {"learner": learner, "nodes": [0], **keys}, "other": always(action)}, game, rounds=rounds)


# Totals over 200 turns in Axelrod 4.13.1; benchmarks/axelrod_scores.py compares all pairs.
@pytest.mark.parametrize(
    ("first", "second", "scores"),
    [
        ("always_cooperate", "always_defect", [0, 1000]),
        ("always_defect", "tit_for_tat", [204, 199]),
        ("always_defect", "win_stay_lose_shift", [600, 100]),
        ("tit_for_tat", "suspicious", [500, 500]),
        ("tit_for_tat", "alternator", [498, 503]),
        ("win_stay_lose_shift", "suspicious", [401, 401]),
        ("win_stay_lose_shift", "alternator", [450, 450]),
        ("grim", "suspicious", [203, 203]),
        ("grim", "alternator", [597, 107]),
    ],
)
def test_fixed_strategies_score_as_in_the_axelrod_library(first, second, scores):
    one, other = (STRATEGIES.get(name, {"learner": name}) for name in (first, second))
    trial = play({"one": one | {"nodes": [0]}, "other": other}, rounds=200).trials.iloc[0]
    assert [200 * trial["one.payoff"], 200 * trial["other.payoff"]] == pytest.approx(scores)


@pytest.mark.parametrize("schedule", ["sync", "async"])
def test_tit_for_tat_answers_each_neighbour_apart(schedule):
    agents = {"c": always("C", 0), "d": always("D", 2), "middle": {"learner": "tit_for_tat"}}
    trial = play(agents, topology={"kind": "path", "n": 3}, rounds=4, schedule=schedule).trials.iloc[0]
    assert [trial["c.payoff"], trial["d.payoff"]] == [3, (5 + 1 + 1 + 1) / 4]


def test_sarsa_bootstraps_from_the_action_that_it_then_plays():
    # It defects on a cooperator for 5, and explores at random: Q(D) = 5 + 0.5 * Q(next), where Q = (10, 20).
    group = {"learner": {"kind": "sarsa", "alpha": 1, "gamma": 0.5, "initial": [10, 20]}, "first_action": "D"}
    agents = {"one": group | {"exploration": {"kind": "epsilon_greedy", "epsilon": 1}, "nodes": [0]}, "c": always("C")}
    traces = play(agents, rounds=2, trials=12, record={"trials": "all", "agents": [0], "every": 1}).traces
    first, second = (traces[traces["round"] == round_] for round_ in (1, 2))
    assert set(second.action) == {"C", "D"}
    assert first.q_D.tolist() == [10 if action == "C" else 15 for action in second.action]


def test_wolf_steps_fast_while_losing_and_slowly_while_winning():
    # In round 1 it is level with its average policy, which counts as losing. In round 2 it is ahead.
    learner = {"kind": "wolf_phc", "alpha": 1e-9, "gamma": 0, "initial": [0, 1], "delta_win": 0.01, "delta_lose": 0.1}
    assert table(against(learner, "C", rounds=1), "policy")[0] == pytest.approx([0.4, 0.6])
    results = against(learner, "C", rounds=2)
    assert table(results, "average_policy")[0] == pytest.approx([0.45, 0.55])
    assert table(results, "policy")[0] == pytest.approx([0.39, 0.61])


@pytest.mark.parametrize(
    ("theirs", "chance", "aspiration"), [("C", 0.5 + 0.25 * math.tanh(1), 2.25), ("D", 0.5 - 0.25 * math.tanh(2), 1.5)]
)
def test_bush_mosteller_follows_the_surplus_over_its_aspiration(theirs, chance, aspiration):
    learner = {"kind": "bush_mosteller", "alpha": 0.5, "aspiration": 2, "habituation": 0.25}
    results = against(learner, theirs, first_action="C")
    assert table(results, "policy")[0] == pytest.approx([chance, 1 - chance])
    assert table(results, "aspires_to")[0, 0] == aspiration


@pytest.mark.parametrize(
    ("observation", "visited"),
    [
        ({"kind": "joint_actions", "memory": 2}, ["CC CC", "CC DC", "DC DC"]),
        ({"kind": "own_actions", "memory": 2}, ["C C", "C D", "D D"]),
    ],
)
def test_histories_are_named_oldest_first_and_own_action_first(observation, visited):
    q = against(MYOPIC | {"initial": [0, 1]}, "C", rounds=3, observation=observation).q
    assert q[q.q_D == 5].state.tolist() == visited


@pytest.mark.parametrize(("bins", "visited"), [(None, ["0 C", "3 C"]), (2, ["0-50% C", "50-100% C"])])
def test_cooperating_neighbours_are_counted_or_binned(bins, visited):
    observation = {"kind": "cooperating_neighbours", "bins": bins}
    hub = {"learner": MYOPIC | {"initial": [0, 1]}, "observation": observation, "hubs": 1}
    q = play({"hub": hub, "d": always("D", 1), "c": always("C")}, topology={"kind": "star", "n": 5}, rounds=2).q
    assert q[q.q_D == 5 * 3 + 1].state.tolist() == visited


def test_one_defector_spreads_to_its_block_of_nine():
    # Nowak and May's kaleidoscope: the defector's 8 * 1.9 beats any cooperator's 9.
    agents = {
        "seed": {"learner": "best_neighbour", "first_action": "D", "nodes": [24]},
        "rest": {"learner": "best_neighbour", "first_action": "C"},
    }
    lattice = {"kind": "lattice", "side": 7, "neighbours": 8}
    results = play(agents, {"kind": "weak_dilemma", "self_play": True}, lattice, rounds=2, measure={"from_round": 2})
    assert np.flatnonzero(results.agents.cooperation == 0).tolist() == [16, 17, 18, 23, 24, 25, 30, 31, 32]


def test_fermi_copies_with_the_logistic_chance():
    agents = {"one": {"learner": {"kind": "fermi", "K": 5}, "first_action": "C", "nodes": [0]}, "d": always("D")}
    kept = play(agents, rounds=2, trials=1000, measure={"from_round": 2}).trials["one.cooperation"].mean()
    assert kept == pytest.approx(1 / (1 + math.e), abs=4 * 0.014)


@pytest.mark.parametrize("learner", ["best_neighbour", "fermi"])
def test_under_random_sequential_an_imitator_switches_on_its_first_turn(learner):
    # Of a round's two turns, each is its own with chance 1/2, so it is left out in a quarter of the trials.
    agents = {"one": {"learner": learner, "first_action": "C", "nodes": [0]}, "d": always("D")}
    kept = play(agents, schedule="random_sequential", trials=600).trials["one.cooperation"].mean()
    assert kept == pytest.approx(0.25, abs=4 * 0.018)


def test_equally_well_paid_neighbours_are_copied_equally_often():
    agents = {"c": always("C", 0), "d": always("D", 2), "middle": {"learner": "best_neighbour", "first_action": "C"}}
    game, path = {"kind": "two_by_two", "R": 1, "S": -5, "T": 1, "P": 0}, {"kind": "path", "n": 3}
    results = play(agents, game, path, rounds=2, trials=400, measure={"from_round": 2})
    assert results.trials["middle.cooperation"].mean() == pytest.approx(0.5, abs=4 * 0.025)


def test_under_random_sequential_an_imitator_among_its_like_takes_up_its_action_as_its_strategy():
    agents = {"all": {"learner": "fermi", "first_action": "D"}}
    assert (play(agents, schedule="random_sequential", rounds=40).agents.strategy == 1).all()
