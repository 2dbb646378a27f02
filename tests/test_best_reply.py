"""The exact measure of strength, and the scripts that it can see through."""

import numpy as np
import pytest
from helpers import local

import mas
from mas.evaluation.best_reply import best_reply
from mas.rules.scripts import Script
from mas.rules.soccer import DOWN, LEFT, RIGHT, STAY, UP, Soccer
from mas.rules.tables import Setting

RANDOM = np.full((800, 5), 0.2)


def script(habit, player=1):
    return Script(habit=habit).first_values("first", Setting(Soccer(), player, 800, 5))


def test_the_best_reply_to_the_random_player_wins_the_computed_share_under_littman():
    assert best_reply(Soccer(rules="littman"), RANDOM).win_decided == pytest.approx(0.994, abs=0.0005)


def test_against_a_player_who_stands_still_it_wins_whenever_it_starts_with_the_ball():
    still = np.eye(5)[np.full(800, STAY)]
    assert best_reply(Soccer(), still) == (0.5, 0)
    assert best_reply(Soccer(draw_after=2), still) == (0, 0)
    # Four steps lead into Littman's goal, and the game must go on after each of the first three.
    assert best_reply(Soccer(rules="littman"), still, player=1) == pytest.approx((0.5 * 0.9**3, 0))


def test_it_agrees_with_plain_backward_induction():
    game, policy = Soccer(draw_after=6), np.random.default_rng(0).dirichlet(np.ones(5), 800)
    moves = [[[game.move(s, a, b, order) for a in range(5) for order in (0, 1)] for b in range(5)] for s in range(800)]
    lead = [0.0] * 800
    for _ in range(6):
        worth = [[[move.rewards[1] if move.over else lead[move.state] for move in row] for row in s] for s in moves]
        lead = (np.array(worth) * policy.repeat(2, axis=1)[:, None] / 2).sum(axis=2).max(axis=1).tolist()
    win, loss = best_reply(game, policy)
    assert win - loss == pytest.approx((lead[game.start(0)] + lead[game.start(1)]) / 2)


def test_the_results_hold_the_best_reply_to_each_trials_policy():
    results = local(mas.load("soccer", {"rounds": 20_000, "trials": 2, "record.trials": "all"}))
    expected = best_reply(Soccer(), [results.tables[f"0/{trial}/0/play"] for trial in range(2)])
    assert results.trials.best_reply_win.tolist() == pytest.approx(expected.win)
    assert results.trials.best_reply_loss.tolist() == pytest.approx(expected.loss)
    assert expected.win[0] != expected.win[1]


@pytest.mark.parametrize("policy", [RANDOM[:10], RANDOM * 2, RANDOM * np.nan])
def test_what_is_not_a_policy_is_refused(policy):
    with pytest.raises(mas.BadInput, match="policy"):
        best_reply(Soccer(), policy)


@pytest.mark.parametrize(
    ("habit", "position", "actions"),
    [
        ("runs_for_goal", "C3,1 P1,2 ball P", [RIGHT]),
        ("runs_for_goal", "C3,1 P2,0 ball P", [DOWN]),
        ("runs_for_goal", "C0,3 P2,3 ball C", [LEFT]),
        ("blocks", "C3,1 P1,2 ball C", [UP]),
        ("blocks", "C2,1 P1,1 ball C", [STAY]),
        ("blocks", "C2,1 P1,1 ball P", [DOWN, STAY]),
        ("keeps_high", "C3,1 P1,2 ball P", [UP]),
        ("keeps_low", "C3,1 P1,2 ball P", [RIGHT]),
        ("keeps_low", "C3,1 P1,2 ball C", [LEFT]),
    ],
)
def test_a_script_follows_its_habit(habit, position, actions):
    assert np.flatnonzero(script(habit)[Soccer().state_names().index(position)]).tolist() == actions


@pytest.mark.parametrize("habit", ["runs_for_goal", "blocks"])
def test_a_script_is_as_strong_on_either_side(habit):
    assert best_reply(Soccer(), script(habit, 0), 0) == pytest.approx(best_reply(Soccer(), script(habit, 1), 1))


@pytest.mark.parametrize(("rounds", "habit"), [(99, "blocks"), (100, "keeps_low")])
def test_a_script_changes_its_habit_after_the_given_step(rounds, habit):
    learner = {"kind": "script", "habit": "blocks", "then": "keeps_low", "after": 100}
    results = local(mas.load("soccer", {"agents.P.learner": learner, "rounds": rounds, "trials": 1}))
    np.testing.assert_array_equal(results.tables["0/0/1/play"], script(habit))


@pytest.mark.parametrize(
    ("evaluate", "message"),
    [
        ({"recovery": {"after": 10**6}}, "evaluate.recovery.after must be below rounds"),
        (
            {"against": {"learner": "random", "exploration": {"kind": "boltzmann", "temperature": 1}}},
            "evaluate.against",
        ),
    ],
)
def test_an_evaluation_that_cannot_be_made_is_refused_before_the_run(evaluate, message):
    with pytest.raises(mas.BadInput, match=message):
        local(mas.load("soccer", {"evaluate": evaluate}))
