import pytest
from tiny import always, play, uncompiled  # noqa: F401

import mas

pytestmark = pytest.mark.usefixtures("uncompiled")
PATH = {"kind": "path", "n": 3}


def payoffs(results, *groups):
    return [results.trials[f"{group}.payoff"][0] for group in groups]


@pytest.mark.parametrize(
    ("game", "matrix"),
    [
        (mas.StagHunt(), [[4, 0], [3, 2]]),
        (mas.Snowdrift(b=5, c=2), [[4, 3], [5, 0]]),
        (mas.Donation(b=5, c=2), [[3, -2], [5, 0]]),
        (mas.WeakDilemma(T=1.5), [[1, 0], [1.5, 0]]),
        (mas.RockPaperScissors(), [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]),
    ],
)
def test_named_games_have_their_textbook_payoffs(game, matrix):
    assert game.matrices() == [matrix, matrix]


def test_a_bimatrix_pays_each_node_its_own_entry_and_counts_the_outcome():
    game = {"kind": "matrix", "actions": ["up", "down"], "payoffs": [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]}
    results = play({"row": always("up", 0), "column": always("down")}, game)
    assert payoffs(results, "row", "column") == [3, 4]
    assert results.trials[["outcome_up_down", "outcome_down_up", "share_up"]].iloc[0].tolist() == [1, 0, 0.5]


def test_self_play_adds_a_game_against_ones_own_action():
    results = play({"c": always("C", 0), "d": always("D")}, {"kind": "prisoners_dilemma", "self_play": True})
    assert payoffs(results, "c", "d") == [(0 + 3) / 2, (5 + 1) / 2]


def test_noise_turns_an_action_into_each_other_one_equally():
    shares = play({"all": always("rock")}, {"kind": "rock_paper_scissors", "noise": 0.4}, rounds=1500).trials.iloc[0]
    # Four standard errors of 3,000 draws.
    assert shares[["share_rock", "share_paper", "share_scissors"]].tolist() == pytest.approx([0.6, 0.2, 0.2], abs=0.036)


@pytest.mark.parametrize(("cost_per", "stake"), [("game", 1), ("player", 1 / 3)])
def test_public_goods_shares_each_pot_among_its_neighbourhood(cost_per, stake):
    # The cooperator in the middle of a path pays into pots shared by 2, 3 and 2.
    game = {"kind": "public_goods", "r": 3, "cost_per": cost_per}
    results = play({"c": always("C", 1), "d": always("D")}, game, PATH)
    assert payoffs(results, "c", "d") == pytest.approx([stake * (1.5 + 1 + 1.5 - 3) / 3, stake * (1.5 + 1) / 2])


def test_loners_stay_out_and_a_player_left_alone_earns_as_one():
    game = {"kind": "public_goods", "r": 3, "loners": True, "loner_payoff": 0.25}
    results = play({"l": always("L", 0), "c": always("C", 1), "d": always("D")}, game, PATH)
    assert payoffs(results, "l", "c", "d") == pytest.approx([0.25, (0.25 + 0.5 + 0.5) / 3, 1.5])


Q = {"kind": "q_learning", "alpha": 0.5, "gamma": 0.5}


@pytest.mark.parametrize(
    ("group", "keys", "reason"),
    [
        ({"learner": Q, "observation": "joint_actions"}, {"topology": PATH}, "needs one opponent"),
        ({"learner": Q}, {"game": {"kind": "public_goods", "r": 2}, "schedule": "async"}, "not on an edge"),
        ({"learner": Q}, {"game": "matching_pennies", "topology": PATH}, "asymmetric"),
        ({"learner": "fermi"}, {"schedule": "async"}, "whole rounds"),
        ({"learner": "tit_for_tat"}, {"game": "rock_paper_scissors"}, "two actions"),
        ({"learner": "always_defect"}, {"game": "soccer"}, "C and D"),
        (always("rok"), {"game": "rock_paper_scissors"}, 'did you mean "rock"'),
        ({"learner": Q, "observation": {"kind": "joint_actions", "memory": 15}}, {}, "1,073,741,824 states"),
        ({"learner": Q}, {"game": {"kind": "matrix", "payoffs": [[1, 2], [3]]}}, "2 rows of 2"),
        ({"learner": Q}, {"game": {"kind": "matrix", "payoffs": [[1, 2], [3, [4, 5]]]}}, "mixes"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(group, keys, reason):
    with pytest.raises(ValueError, match=reason):
        play({"all": group}, **keys)
