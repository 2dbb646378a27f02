"""Imitators compare rewards, and what ties on paper ties in any unit."""

import numpy as np
import pytest
from helpers import local
from playthroughs import scenario as playthrough
from tiny import always, play, table, uncompiled  # noqa: F401

import mas
from mas.engine.steps import imitation

in_python = pytest.mark.usefixtures("uncompiled")
SCHEDULES = pytest.mark.parametrize("schedule", ["sync", "random_sequential"])


class Watcher(mas.Learner):
    """Defects, and keeps what it last saw of itself and its role model."""

    role_model = "best"

    seen = mas.Table(lambda learner, setting: (1, 5))

    def act(self, state):
        return 1

    def learn(self, step):
        self.seen[0, 0], self.seen[0, 1], self.seen[0, 2] = step.payoff, step.reward, step.model_action
        self.seen[0, 3], self.seen[0, 4] = step.model_payoff, step.model_reward


def bonus(amount):
    return {"kind": "mutual_cooperation", "bonus": amount}


@in_python
@SCHEDULES
@pytest.mark.parametrize("learner", ["fermi", "best_neighbour"])
@pytest.mark.parametrize(("amount", "cooperation"), [(100, 1), (0, 0), (-100, 0)])
def test_a_bonus_decides_whom_an_imitator_copies(schedule, learner, amount, cooperation):
    # At the end of a path a defector earns 5 from a cooperator, who earns 3 and the bonus from the next.
    agents = {
        "end": {"learner": learner, "first_action": "D", "nodes": [0]},
        "rest": always("C", shaping=bonus(amount)),
    }
    keys = {"schedule": schedule, "rounds": 30, "trials": 6, "measure": {"from_round": 30}}
    results = play(agents, topology={"kind": "path", "n": 3}, **keys)
    assert (results.trials["end.cooperation"] == cooperation).all()


@in_python
@SCHEDULES
@pytest.mark.parametrize(("payoffs", "seen"), [("sum", [6, 6, 0, 3, 13]), ("mean", [3, 3, 0, 1.5, 6.5])])
def test_the_best_model_is_best_by_reward_and_model_payoff_leaves_the_bonus_out(schedule, payoffs, seen):
    # On the path D, watcher, C, C, the defector earns 1 and the cooperator 0 + 3, or with its bonus 13.
    agents = {"d": always("D", 0), "me": {"learner": Watcher(), "nodes": [1]}, "c": always("C", shaping=bonus(10))}
    results = play(agents, topology={"kind": "path", "n": 4}, rounds=20, schedule=schedule, payoffs=payoffs)
    assert results.tables["0/0/me/seen"].ravel().tolist() == seen


@in_python
def test_a_model_with_a_lower_payoff_can_be_the_best():
    # The defector earns 1 + 5 from the watcher and a leaf. The cooperator's 3 is less, but its 13 is more.
    agents = {"d": always("D", 1), "me": {"learner": Watcher(), "nodes": [2]}, "c": always("C", shaping=bonus(10))}
    results = play(agents, topology={"kind": "path", "n": 5})
    assert results.tables["0/0/me/seen"].ravel().tolist()[2:] == [mas.COOPERATE, 3, 13]


def test_a_lattice_evolves_alike_in_any_unit():
    def actions(unit):
        changes = {"game": {"kind": "donation", "b": 4 * unit, "c": unit}, "topology.side": 30}
        return local(mas.load(playthrough("best_neighbour"), changes)).frames["actions"]

    exact = actions(1)
    assert len(np.unique(exact[2])) == 2
    for unit in (0.1, 0.7, 1e-19, 1e13 / 3):
        np.testing.assert_array_equal(actions(unit), exact)


GAMES = {
    "donation": lambda unit: {"kind": "donation", "b": 4 * unit, "c": unit},
    "public_goods": lambda unit: {"kind": "public_goods", "r": 3, "cost": unit},
}
GRAPHS = {"donation": {"kind": "lattice", "side": 6, "neighbours": 8}, "public_goods": {"kind": "ring", "n": 30}}


@in_python
@pytest.mark.parametrize(
    ("game", "schedule", "payoffs"),
    [
        ("donation", "sync", "mean"),
        ("donation", "random_sequential", "sum"),
        ("donation", "random_sequential", "mean"),
        ("public_goods", "sync", "sum"),
        ("public_goods", "sync", "mean"),
        ("public_goods", "random_sequential", "sum"),
    ],
)
def test_so_does_each_game_schedule_and_way_of_combining(monkeypatch, game, schedule, payoffs):
    def cooperation(unit):
        agents = {"all": {"learner": "best_neighbour", "first_action": "random"}}
        keys = {"schedule": schedule, "payoffs": payoffs, "rounds": 2, "trials": 4}
        return play(agents, GAMES[game](unit), GRAPHS[game], **keys).trials.cooperation.tolist()

    exact = cooperation(10)
    assert cooperation(0.1) == exact
    # The case is a hard one: compared bit by bit, its ties fall otherwise.
    monkeypatch.setattr(imitation, "ROUNDING", 0.0)
    assert cooperation(0.1) != exact


@in_python
def test_terms_that_cancel_tie_with_zero():
    # The hub earns 3 * 0.1 - 0.3, which as floats is 6e-17. Each leaf earns exactly 0.
    agents = {"hub": always("C", 0), "d": {"learner": "best_neighbour", "first_action": "D", "nodes": [1]}}
    game = {"kind": "two_by_two", "R": 0.1, "S": -0.3, "T": 0, "P": 0}
    results = play(agents | {"rest": always("C")}, game, {"kind": "star", "n": 5}, rounds=2)
    assert results.trials["d.cooperation"][0] == 0


@in_python
def test_a_small_real_lead_is_no_tie():
    agents = {"me": {"learner": "best_neighbour", "first_action": "C", "nodes": [0]}, "other": always("D")}
    game = {"kind": "two_by_two", "R": 0, "S": 1, "T": 1 + 1e-11, "P": 0}
    assert table(play(agents, game), "strategy")[0, 0] == mas.DEFECT


@in_python
@pytest.mark.parametrize("first_action", ["C", "D", None])
def test_an_imitator_that_never_gets_a_turn_has_its_first_action_as_its_strategy(first_action):
    # One round passes over about 1/e of the agents.
    agents = {"all": {"learner": "fermi", "first_action": first_action}}
    agents = play(agents, topology={"kind": "ring", "n": 40}, schedule="random_sequential").agents
    assert (agents.strategy == 1 - agents.cooperation).all()
    assert set(agents.strategy) == {"C": {0}, "D": {1}, None: {0, 1}}[first_action]


class Undefined(mas.Shaping):
    def reward(self, outcome):
        return np.nan


@in_python
@pytest.mark.parametrize("learner", ["best_neighbour", "fermi"])
def test_a_reward_that_is_nan_stops_an_imitators_run(learner):
    with pytest.raises(mas.RuleFailed, match="NaN"):
        play({"all": {"learner": learner, "shaping": Undefined()}}, topology="triangle", rounds=2)
