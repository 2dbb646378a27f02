"""Starting from an earlier run's tables."""

import shutil

import numpy as np
import pytest
import yaml
from helpers import assert_reproduces, local

import mas
from mas.engine.plan.study import Study
from mas.evaluation.best_reply import best_reply
from mas.rules.frozen import Frozen
from mas.rules.soccer import Soccer
from mas.rules.tables import Setting


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    scenario = mas.load("soccer", {"rounds": 100_000, "trials": 2, "record.trials": "all", "evaluate.games": 50_000})
    return mas.simulate(scenario, placement="local", out=tmp_path_factory.mktemp("saved") / "earlier", report=False)


def going_on(start_from, **overrides):
    return mas.load("soccer", {"agents.C.learner.start_from": start_from, "rounds": 1, "trials": 10, **overrides})


def test_a_learner_goes_on_from_the_saved_values(earlier):
    results = local(going_on({"folder": earlier.folder, "trial": 1}))
    assert (results.tables["0/0/0/q"] != earlier.tables["0/1/0/q"]).sum() == 1
    assert results.evaluation.query("round == 0").eval_win.min() > 0.75


def test_a_frozen_player_plays_as_the_saved_one_did(earlier):
    frozen = {"agents.C": {"nodes": [0], "learner": {"kind": "frozen", "start_from": str(earlier.folder)}}}
    results = local(mas.load("soccer", frozen | {"rounds": 1000}))
    np.testing.assert_allclose(results.tables["0/0/0/play"], earlier.tables["0/0/0/play"])
    won = earlier.trials.eval_win[0]
    assert_reproduces(results.trials.eval_win, won, np.sqrt(won * (1 - won)), 50_000)


def test_a_frozen_player_is_as_strong_on_the_other_side(earlier):
    as_p = Frozen(start_from={"folder": earlier.folder, "node": 0}).saved_policy(Setting(Soccer(), 1, 800, 5))
    assert best_reply(Soccer(), as_p, player=1).win == pytest.approx(earlier.trials.best_reply_win[0])


@pytest.mark.parametrize("swept", [False, True])
def test_the_saved_scenario_reruns_without_the_earlier_folder(earlier, tmp_path, swept):
    shutil.copytree(earlier.folder, tmp_path / "first")
    data = yaml.safe_load(earlier.scenario) | {"rounds": 500, "evaluate": None}
    if swept:
        data["sweep"] = {"agents.C.learner.start_from": ["first", {"folder": "first", "trial": 1}]}
    else:
        data["agents"]["C"]["learner"]["start_from"] = "first"
    (tmp_path / "next.yaml").write_text(yaml.safe_dump(data))
    results = mas.simulate(tmp_path / "next.yaml", placement="local", out=tmp_path / "deeper" / "second", report=False)
    shutil.rmtree(tmp_path / "first")
    again = local(mas.load(results.folder.rename(tmp_path / "moved") / "scenario.yaml"))
    np.testing.assert_equal(again.tables, results.tables)
    assert again.summary.equals(results.summary)


@pytest.mark.parametrize(
    ("choice", "overrides", "message"),
    [
        ({}, {"game.width": 6}, "for a field 5 wide and 4 high, which do not fit a field 6 wide and 4 high"),
        ({}, {"game.width": 4, "game.height": 5}, "do not fit a field 4 wide and 5 high"),
        ({"trial": 2}, {}, "finds no trial 2 of point 0"),
        ({"node": 1}, {}, "only on their own side"),
        ({"folder": "nowhere"}, {}, "cannot read .*nowhere"),
        ({}, {"agents.C.learner.kind": "minimax_q", "agents.C.exploration": "greedy"}, "no table joint_q for node 0"),
    ],
)
def test_tables_that_do_not_fit_are_refused(earlier, choice, overrides, message):
    with pytest.raises(mas.BadInput, match=f"agents.C.learner.start_from.*{message}"):
        Study(going_on({"folder": earlier.folder} | choice, **overrides))


@pytest.mark.parametrize(
    ("q", "message"),
    [
        (np.array([object()]), "cannot read"),
        (np.full((800, 5), np.nan), "not finite"),
        (np.zeros((800, 4)), r"shape \(800, 4\)"),
    ],
)
def test_damaged_tables_are_refused_and_nothing_is_unpickled(earlier, tmp_path, q, message):
    np.savez(tmp_path / "tables.npz", **earlier.tables | {"0/0/0/q": q})
    with pytest.raises(mas.BadInput, match=message):
        Study(going_on(tmp_path))
