"""The rules of both papers, one by one. A position is (C's square, P's square, who has the ball)."""

import numpy as np
import pytest

import mas
from mas.engine.plan.study import Study
from mas.engine.plan.transitions import transitions_of
from mas.rules.soccer import DOWN, LEFT, RIGHT, STAY, UP, Soccer

C_FIRST, P_FIRST = 0, 1
YAMADA, LITTMAN = Soccer(), Soccer(rules="littman")
both_rules = pytest.mark.parametrize("game", [YAMADA, LITTMAN], ids=["yamada", "littman"])
both_orders = pytest.mark.parametrize("order", [C_FIRST, P_FIRST])


def state(c, p, ball):
    """The paper's numbering."""
    return 400 * (ball == "C") + 20 * (5 * p[1] + p[0]) + 5 * c[1] + c[0]


def test_states_are_numbered_as_in_the_paper():
    names = YAMADA.state_names()
    assert len(names) == 800
    assert names[0] == "C0,0 P0,0 ball P"
    assert names[628] == "C3,1 P1,2 ball C"
    assert names[399] == "C4,3 P4,3 ball P"


@both_rules
def test_the_ball_goes_to_either_player_at_the_kick_off(game):
    assert sorted(transitions_of(game).starts) == [state((3, 1), (1, 2), "P"), state((3, 1), (1, 2), "C")]


@both_rules
@both_orders
@pytest.mark.parametrize(
    ("action", "c", "p"),
    [
        (UP, (3, 0), (1, 1)),
        (DOWN, (3, 2), (1, 3)),
        (LEFT, (2, 1), (0, 2)),
        (RIGHT, (4, 1), (2, 2)),
        (STAY, (3, 1), (1, 2)),
    ],
)
def test_each_action_moves_one_square(game, order, action, c, p):
    move = game.move(state((3, 1), (1, 2), "C"), action, action, order)
    assert move == (state(c, p, "C"), (-0.1, -0.1) if game is YAMADA else (0, 0), False)


@both_rules
@pytest.mark.parametrize("ball", "CP")
@pytest.mark.parametrize("actions", [(UP, DOWN), (LEFT, RIGHT)])
def test_a_move_off_the_field_does_not_happen(game, ball, actions):
    corners = state((0, 0), (4, 3), ball)
    assert game.move(corners, *actions, C_FIRST)[::2] == (corners, False)


@both_rules
@both_orders
@pytest.mark.parametrize("ball", "CP")
def test_whoever_is_run_into_ends_with_the_ball_and_nobody_moves(game, order, ball):
    side_by_side = state((3, 0), (2, 0), ball)
    assert game.move(side_by_side, LEFT, STAY, order).state == state((3, 0), (2, 0), "P")
    assert game.move(side_by_side, STAY, RIGHT, order).state == state((3, 0), (2, 0), "C")


@both_rules
def test_the_first_to_move_takes_a_contested_square_and_the_ball(game):
    assert game.move(state((3, 0), (1, 0), "C"), LEFT, RIGHT, C_FIRST).state == state((2, 0), (1, 0), "C")
    assert game.move(state((3, 0), (1, 0), "C"), LEFT, RIGHT, P_FIRST).state == state((3, 0), (2, 0), "P")


@both_rules
def test_a_square_can_be_entered_only_after_it_is_left(game):
    assert game.move(state((3, 0), (2, 0), "C"), LEFT, DOWN, P_FIRST).state == state((2, 0), (2, 1), "C")
    assert game.move(state((3, 0), (2, 0), "C"), LEFT, DOWN, C_FIRST).state == state((3, 0), (2, 1), "P")


@both_rules
def test_players_cannot_pass_through_each_other(game):
    assert game.move(state((3, 0), (2, 0), "C"), LEFT, RIGHT, C_FIRST).state == state((3, 0), (2, 0), "C")
    assert game.move(state((3, 0), (2, 0), "C"), LEFT, RIGHT, P_FIRST).state == state((3, 0), (2, 0), "P")


@both_orders
@pytest.mark.parametrize(("game", "c_x", "p_x"), [(YAMADA, 1, 3), (LITTMAN, 0, 4)], ids=["yamada", "littman"])
@pytest.mark.parametrize("row", range(4))
def test_only_the_holder_scores_and_only_in_the_middle_rows(game, c_x, p_x, row, order):
    for ball, rewards in (("C", (1, -1)), ("P", (-1, 1))):
        move = game.move(state((c_x, row), (p_x, row), ball), LEFT, RIGHT, order)
        assert move.over == (row in (1, 2))
        assert (move.rewards == rewards) == move.over


@both_rules
def test_there_are_no_own_goals(game):
    for x in (3, 4):
        assert not game.move(state((x, 1), (2, 3), "C"), RIGHT, STAY, C_FIRST).over
        assert not game.move(state((2, 3), (4 - x, 1), "P"), STAY, LEFT, C_FIRST).over


def test_yamadas_goal_is_checked_after_both_moves():
    handed_the_ball = YAMADA.move(state((0, 1), (1, 1), "P"), STAY, LEFT, C_FIRST)
    assert handed_the_ball.over and handed_the_ball.rewards == (1, -1)
    assert not YAMADA.move(state((0, 1), (1, 1), "P"), UP, LEFT, P_FIRST).over


def test_littmans_goal_must_be_entered():
    assert not LITTMAN.move(state((0, 1), (3, 3), "C"), STAY, STAY, C_FIRST).over


@pytest.mark.parametrize("game", [YAMADA, LITTMAN, Soccer(width=6, height=3)], ids=["yamada", "littman", "6x3"])
def test_the_symmetries_leave_the_rules_unchanged(game):
    world = transitions_of(game)
    states = len(world.moves)
    for view, row in enumerate(world.symmetries):
        images, actions = row[:states], row[states:]
        moves = world.moves[np.ix_(images, actions, actions)]
        moves, rewards = (moves.swapaxes(1, 2)[:, :, :, ::-1], [1, 0, 2]) if view >= 2 else (moves, [0, 1, 2])
        np.testing.assert_array_equal(moves[..., 0], images[world.moves[..., 0]])
        np.testing.assert_array_equal(world.endings[moves[..., 1]][..., rewards], world.endings[world.moves[..., 1]])


def test_a_larger_field_keeps_its_goals_in_the_middle():
    game = Soccer(width=7, height=5)
    names = game.state_names()
    assert len(names) == 2 * 35**2
    assert names[game.start(0)] == "C5,2 P1,2 ball C"
    scores = [game.move(names.index(f"C3,0 P5,{row} ball P"), STAY, RIGHT, C_FIRST).over for row in range(5)]
    assert scores == [False, False, True, False, False]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"topology": "triangle"}, "topology must be a pair for soccer, but has 3 agents"),
        ({"schedule": "async"}, "must be sync for soccer"),
        ({"game.width": 20, "game.height": 20}, "combinations of state, actions and chance"),
        ({"game.rules": "litman"}, 'did you mean "littman"'),
        ({"agents.P.learner": {"kind": "script", "habit": "blocks", "after": 5}}, "needs both then and after"),
        ({"agents.P.learner": {"kind": "script", "habit": "block"}}, 'did you mean "blocks"'),
    ],
)
def test_soccer_that_makes_no_sense_is_refused(overrides, message):
    with pytest.raises(mas.BadInput, match=message):
        Study(mas.load("soccer", overrides))
