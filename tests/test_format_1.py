"""Folders and checkpoints that the release wrote."""

import json
import os
import shutil
from functools import cache
from itertools import count

import numpy as np
import pytest
import yaml
from playthroughs import FOLDER, essence, scenario, stored
from stopping import stop_at
from tiny import uncompiled  # noqa: F401

import mas
from mas.engine.plan.study import Study
from mas.results import migration
from mas.results.folder import read_run
from mas.scenario.points import points

pytestmark = pytest.mark.usefixtures("uncompiled")

RELEASED = FOLDER / "format_1"
DONE = sorted(path.name for path in RELEASED.glob("*_done"))
PAUSED = sorted(path.name for path in RELEASED.glob("*_paused"))


@pytest.fixture
def copy(tmp_path):
    numbers = count()
    return lambda name: shutil.copytree(RELEASED / name, tmp_path / f"{name}_{next(numbers)}")


@cache
def expected(case):
    if case == "public_goods":  # Its sums have gained digits since.
        return essence(mas.simulate(RELEASED / "public_goods_paused" / "scenario.yaml", "local"))
    return stored()[f"format_1/{case}"]


def assert_as_released(results, name):
    wanted = expected(name.rpartition("_")[0])
    assert essence(results, like=wanted) == wanted


@pytest.mark.parametrize("name", DONE)
def test_a_finished_folder_is_read_and_reported(copy, name):
    results = mas.resume(folder := copy(name))
    assert_as_released(results, name)
    assert "<img" in (folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", DONE)
def test_its_scenario_runs_again_even_alone_and_so_does_that_runs(tmp_path, name):
    alone = shutil.copy(RELEASED / name / "scenario.yaml", tmp_path / "alone.yaml")
    assert_as_released(mas.simulate(alone, "local", out=tmp_path / "again", report=False), name)
    assert_as_released(mas.simulate(tmp_path / "again" / "scenario.yaml", "local"), name)


@pytest.mark.parametrize("name", PAUSED)
def test_a_checkpoint_resumes_and_can_be_stopped_again(copy, name):
    with pytest.raises(KeyboardInterrupt):
        mas.resume(folder := copy(name), progress=stop_at(0), report=False)
    assert read_run(folder)["format"] == 2
    assert_as_released(mas.resume(folder, checkpoint_every=100, report=False), name)


def test_shares_stay_fixed_wherever_a_sweep_puts_them_unless_asked_otherwise(tmp_path):
    data = yaml.safe_load((RELEASED / "share_done" / "scenario.yaml").read_text())
    cases = {"listed": {"agents.defectors.share": None, "agents.defectors.nodes": [0]}}
    cases["drawn"] = {"agents.defectors": {"learner": "random", "share": 0.5}}
    (path := tmp_path / "s.yaml").write_text(yaml.safe_dump(data | {"sweep": {"way": {"cases": cases}}}))
    assert [point.scenario.resamples for point in points(mas.load(path))] == [False, False]
    assert mas.load(path, {"sweep": None, "agents.defectors.resample": "per_trial"}).resamples


def test_a_setting_without_effect_does_not_keep_it_from_running():
    results = mas.simulate(
        mas.load(RELEASED / "public_goods_paused" / "scenario.yaml", {"game.loner_payoff": 2}), "local"
    )
    assert_as_released(results, "public_goods_paused")


def test_another_graph_is_refused(copy):
    folder = copy("share_paused")
    run = read_run(folder)
    run["inputs"]["study"]["the graph"] += 1
    (folder / "run.json").write_text(json.dumps(run))
    with pytest.raises(mas.BadInput, match="the graph has changed"):
        mas.resume(folder)


def test_a_run_whose_numbers_a_fix_changes_starts_again_and_says_so(copy, monkeypatch, caplog):
    monkeypatch.setattr(migration, "changed_by_a_fix", lambda study: "ties are exact")
    shares = []
    results = mas.resume(copy("share_paused"), progress=shares.append, report=False)
    assert shares[0] < 0.1 and results.run["restarted"] == "ties are exact"
    assert "round 1" in caplog.text and "ties are exact" in caplog.text
    assert_as_released(results, "share_paused")


def test_a_paused_group_game_starts_again(copy):
    assert "added up exactly" in mas.resume(copy("public_goods_paused"), report=False).run["restarted"]


class Curious(mas.EpsilonGreedy):
    def weight(self, option):
        return option.greedy + self.epsilon * (option.value < option.best)


@pytest.mark.parametrize(
    ("name", "changes", "reason"),
    [
        ("triangle", {}, None),
        ("soccer", {}, None),
        ("fermi", {}, None),
        ("plug_ins", {"measure.metrics": []}, None),
        ("plug_ins", {}, "added up exactly"),
        ("best_neighbour", {}, "imitators"),
        ("sequential_fermi", {}, "imitators"),
        ("fermi", {"agents.learners.shaping": "zero_sum"}, "imitators"),
        ("triangle", {"sweep": {"agents.all.learner": ["fermi", "best_neighbour"]}}, "imitators"),
        ("triangle", {"agents.all.exploration": Curious(epsilon=0.1)}, "Curious no longer inherits needs_values"),
    ],
)
def test_only_runs_that_a_fix_can_change_start_again(name, changes, reason):
    found = migration.changed_by_a_fix(Study(mas.load(scenario(name), changes)))
    assert reason in found if reason else found is None


class Crash(BaseException):
    pass


@pytest.mark.parametrize("step", range(7))
def test_each_batch_is_upgraded_once_whenever_a_crash_comes(copy, monkeypatch, step):
    upgraded, folder, steps, fsync = migration.upgraded, copy("share_paused"), count(), os.fsync
    rounds = []

    def marking(arrays, batch, population, round_):
        assert "sum.mark" not in arrays
        rounds.append(round_)
        return upgraded(arrays, batch, population, round_) | {"sum.mark": np.zeros(1)}

    def crashing(descriptor):
        if next(steps) >= step:
            raise Crash
        fsync(descriptor)

    monkeypatch.setattr(migration, "changed_by_a_fix", lambda study: None)
    monkeypatch.setattr(migration, "upgraded", marking)
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(os, "fsync", crashing)
        mas.resume(folder, report=False)
    shares = []
    results = mas.resume(folder, checkpoint_every=100, progress=shares.append, report=False)
    assert rounds[:3] == [None, None, 4] and shares[0] > 0.73
    assert_as_released(results, "share_paused")
