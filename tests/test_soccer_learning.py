"""The papers' figures, and the same numbers in every placement."""

import numpy as np
import pytest
from helpers import assert_reproduces, assert_same, local

import mas
from mas.engine.plan.transitions import transitions_of
from mas.rules.events import Option
from mas.rules.exploration import Boltzmann
from mas.rules.soccer import Soccer

BOTH_PROPOSALS = {"agents.C.learner.symmetry": True, "agents.C.learner.opponent_moves": True}


@pytest.fixture(scope="module")
def paper():
    return local(mas.load("soccer", {"trials": 12}))


@pytest.mark.parametrize(
    ("steps", "won", "sd"),
    [(1000, 0.253, 0.023), (10_000, 0.647, 0.037), (100_000, 0.852, 0.021), (10**6, 0.962, 0.006)],
)
def test_the_learning_curve_is_the_computed_one(paper, steps, won, sd):
    assert_reproduces(paper.evaluation.query("round == @steps").eval_win, won, sd, 60)


@pytest.mark.parametrize(
    ("steps", "lost"), [(0, 0.199), (1000, 0.194), (10_000, 0.145), (100_000, 0.074), (10**6, 0.031)]
)
def test_the_losses_are_the_computed_ones(paper, steps, lost):
    losses = paper.evaluation.query("round == @steps").eval_loss
    assert_reproduces(losses, lost, losses.std(), 60)


def test_both_proposals_speed_up_early_learning_and_then_stall():
    computed = {1000: 0.44, 3000: 0.69, 10_000: 0.73, 100_000: 0.84}
    curve = local(mas.load("soccer", BOTH_PROPOSALS | {"rounds": 100_000, "evaluate.at": list(computed)})).evaluation
    for steps, won in computed.items():
        wins = curve.eval_win[curve["round"] == steps]
        assert_reproduces(wins, won, wins.std(), 60, last_digit=0.01)


def test_with_both_proposals_one_step_makes_four_updates():
    tables = local(mas.load("soccer", BOTH_PROPOSALS | {"rounds": 1, "trials": 1})).tables
    q, names = tables["0/0/0/q"], Soccer().state_names()
    assert list(q[q != 0]) == [-0.1] * 4
    # The kick-off and its mirror image, with the ball as it was and with the players swapped.
    updated = {names[state] for state in np.nonzero(q)[0]}
    assert updated == {f"{squares} ball {ball}" for squares in ("C3,1 P1,2", "C3,2 P1,1") for ball in "CP"}


def test_sarsa_follows_a_borrowed_step_with_its_own_choice(monkeypatch):
    # It prefers left everywhere, so both its own step and the opponent's move towards -0.1 + 0.9 * 5.
    monkeypatch.setenv("MAS_UNCOMPILED", "1")
    learner = {"kind": "sarsa", "alpha": 1, "gamma": 0.9, "initial": [0, 0, 5, 0, 0], "opponent_moves": True}
    overrides = {"agents.C": {"nodes": [0], "learner": learner}, "rounds": 1, "trials": 1, "evaluate": None}
    q = local(mas.load("soccer", overrides)).tables["0/0/0/q"]
    assert q[q != [0, 0, 5, 0, 0]] == pytest.approx([4.4, 4.4])


def test_a_game_is_drawn_at_the_limit_and_a_draw_bootstraps():
    # Nobody can score within two steps. With alpha 1, an update is -0.1 + 0.9 * 5, until a row has no 5 left.
    overrides = {"game.draw_after": 2, "rounds": 4, "trials": 1, "agents.C.learner.initial": 5, "evaluate.at": []}
    results = local(mas.load("soccer", overrides | {"agents.C.learner.alpha": {"start": 1, "decay": 1}}))
    assert results.summary.loc[0, ["draw", "eval_draw"]].tolist() == [1, 1]
    assert results.evaluation.games.tolist() == [2]
    q = results.tables["0/0/0/q"]
    assert q[q != 5] == pytest.approx([4.4] * 4)


def test_the_default_limit_is_thirty_steps_under_yamada_and_none_under_littman():
    assert (Soccer().step_limit(), Soccer(rules="littman").step_limit()) == (30, None)


@pytest.mark.parametrize("temperature", [1e-3, 1e-30, 5e-324])
def test_boltzmann_near_zero_shares_the_play_among_the_best(temperature):
    overrides = {"agents.C.exploration.temperature": {"start": temperature, "decay": 0.5}, "rounds": 2000, "trials": 1}
    tables = local(mas.load("soccer", overrides)).tables
    best = tables["0/0/0/q"] == tables["0/0/0/q"].max(axis=1, keepdims=True)
    np.testing.assert_allclose(tables["0/0/0/play"], best / best.sum(axis=1, keepdims=True))
    assert Boltzmann(temperature=temperature).weight(Option(0, 5, 1.0, 1000.0, 1000.0)) == 1


def test_boltzmann_follows_its_formula(paper):
    weights = np.exp(paper.tables["0/0/0/q"] / (0.1 * 0.999999**999_999))
    np.testing.assert_allclose(paper.tables["0/0/0/play"], weights / weights.sum(axis=1, keepdims=True), rtol=1e-7)


def test_evaluation_never_changes_training():
    short = {"rounds": 3000, "trials": 2}
    with_games, without = (local(mas.load("soccer", short | more)) for more in ({}, {"evaluate": None}))
    np.testing.assert_equal(with_games.tables, without.tables)


def test_littmans_table():
    table = local(mas.load("soccer_littman", {"trials": 3})).summary.set_index(["against", "trained"]).eval_win_decided
    # In the order minimax-Q against random, against itself, Q against random, against itself.
    assert table["random"].tolist() == pytest.approx([0.993, 0.993, 0.994, 0.995], abs=0.005)
    against_challengers = table["challenger"].to_numpy()
    assert against_challengers[:2].min() > 0.2 and against_challengers[2:].max() < 0.01


@pytest.fixture(scope="module")
def adaptive():
    return local(mas.load("soccer_adaptive", {"trials": 6}))


def test_the_planner_wins_nine_games_in_ten_after_ten_thousand_steps(adaptive):
    assert adaptive.trials.query("opponent == 'random' and learner == 'adaptive'").eval_win.min() >= 0.9


def test_the_planners_model_is_a_true_part_of_the_game(adaptive):
    model, world = adaptive.tables["0/0/0/model"].reshape(800, 5, 5, 2, 3), transitions_of(Soccer())
    seen = model[..., 0] > 0
    assert model[..., 0].sum() == 4 * 10_000 and seen.mean() < 0.5
    possible = np.where(world.endings[world.moves[..., 1], 2] > 0, -1, world.moves[..., 0])
    assert (model[..., 1:2] == possible[..., None, :]).any(axis=-1)[seen].all()


def test_the_planner_recovers_from_a_change_of_habit_far_sooner(adaptive):
    changing = adaptive.trials[adaptive.trials.opponent != "random"]
    curve = adaptive.evaluation[adaptive.evaluation.point.isin(changing.point)]
    assert curve.query("round == 9999").eval_win.min() > 0.9 > curve.query("round == 10000").eval_win.max()
    assert changing.recovered.all()
    games = changing.groupby("learner").recovery_games.mean()
    assert 0 < 10 * games["adaptive"] < games["Q-learning"]
    since = curve.query("point == 3 and trial == 0 and round >= 10000")
    first_back = since[since.eval_win >= 0.9].games.iloc[0]
    assert changing.query("point == 3").recovery_games.iloc[0] == first_back - since.games.iloc[0]


@pytest.mark.usefixtures("cluster")
@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("soccer", {}),
        ("soccer_adaptive", {"opponent": "random", "learner": "adaptive"}),
        ("soccer_littman", {"trained": "minimax-Q against itself", "against": "challenger"}),
    ],
    ids=["actions sent ahead", "planner", "self-play in lock step"],
)
def test_every_placement_gives_the_same_numbers(name, overrides):
    if name == "soccer_littman":
        overrides = overrides | {"evaluate.against.rounds": 2000}
    scenario = mas.load(name, overrides | {"rounds": 600, "trials": 3, "record.trials": "all", "evaluate.at": [300]})
    expected, on_two_actors = local(scenario), mas.simulate(scenario, placement="per-agent")
    assert len({actor["pid"] for actor in on_two_actors.run["actors"]}) == 2
    assert_same(on_two_actors, expected)
    if name == "soccer_littman":
        assert_same(mas.simulate(scenario, placement="trials", actors=2), expected)
