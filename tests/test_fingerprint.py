"""A run is not resumed once anything that decides its numbers has changed."""

import shutil
import sys
from types import ModuleType

import numpy as np
import pytest
from helpers import assert_same, local
from stopping import contents, interrupted, short
from tiny import uncompiled  # noqa: F401

import mas
from mas.engine.plan.study import Study
from mas.results.fingerprints import check_files, study_digests
from mas.rules.base import FAMILIES
from mas.scenario.loading import find

pytestmark = pytest.mark.usefixtures("uncompiled")

CELL = """
from enum import IntEnum
from typing import ClassVar

import numpy as np

import mas

STEPS, WEIGHTS = (0.5, (0.25, 2.0)), np.linspace(0, 1, 5000)
PAYOFFS, EDGES, SIZE, PRIZE, UNUSED = [[3, 0], [5, 1]], [(0, 1), (1, 2)], 4, 7.0, 11


class Mood(IntEnum):
    CALM = 13


def inner(value, shift=0.75):
    return value * WEIGHTS[2500] + shift


def outer(value):
    return inner(value) + STEPS[1][0] + Mood.CALM


class Parent(mas.QLearning):
    LIMIT: ClassVar[float] = 50.0
    looks_ahead = False


class Mine(Parent, kind="mine"):
    scale: float = 1.5
    extra = mas.Table(lambda learner, setting: (1, SIZE), initial=lambda learner, setting: first(setting))

    @property
    def twice(self):
        return 2.0 * self.scale

    @staticmethod
    def bend(value):
        return value - 0.125

    def learn(self, step):
        self.move_towards(step, min(self.bend(outer(self.twice)), self.LIMIT) + self.extra[0, 0])


def first(setting):
    return 0.375 * setting.actions


class Listed(mas.MatrixGame, kind="listed"):
    def payoff(self, mine, theirs):
        return PAYOFFS[mine][theirs]


class Drawn(mas.Topology, kind="drawn"):
    def build(self, seed):
        return EDGES


class Race(mas.StateGame, kind="race"):
    def state_names(self):
        return ["start"]

    def start(self, chance):
        return 0

    def move(self, state, first, second, chance):
        return mas.Move(0, (PRIZE, 0.0), first == second)


class Challenger(mas.QLearning, kind="challenger"):
    q = mas.Table(initial=lambda learner, setting: 0.0625)
"""
RATES = {"alpha": 0.3, "gamma": 0.9}
MINE = {"agents__learners__learner": {"kind": "mine", **RATES}, "game": "listed", "topology": "drawn"}


@pytest.fixture
def run_cell(monkeypatch):
    for family, kinds in FAMILIES.items():
        monkeypatch.setitem(FAMILIES, family, dict(kinds))
    return lambda text: exec(text, {"__name__": "__main__"})


def digests():
    rival = {"against": {"learner": {"kind": "challenger", **RATES}}}
    race = mas.Scenario(game="race", topology="pair", agents={"all": {"learner": "random"}}, rounds=5, evaluate=rival)
    return [study_digests(Study(scenario)) for scenario in (short(**MINE), race)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(("50.0", "51.0"), ("0.25", "0.26"), ("0, 1, 5000", "0, 1, 5001"), ("0.75", "0.7"), ("= 13", "= 14")),
        *(("2.0 * self", "3.0 * self"), ("0.125", "0.1"), ("min(", "max("), ("1.5", "1.6"), ("0.375", "0.3")),
        *(("[5, 1]", "[4, 1]"), ("(1, 2)]", "(0, 2)]"), (", 4, 7.0", ", 5, 7.0"), ("7.0", "8.0"), ("0.0625", "1.0")),
        *(("ahead = False", "ahead = True"), ("Parent(mas.QLearning", "Parent(mas.Sarsa")),
    ],
)
def test_each_thing_that_a_notebooks_rule_reads_counts(run_cell, old, new):
    run_cell(CELL)
    before = digests()
    run_cell(CELL.replace(old, new))
    assert digests() != before


def test_comments_lines_and_unused_constants_do_not(run_cell):
    run_cell(CELL)
    before = digests()
    run_cell(CELL.replace("11", "12").replace("\n\n", "\n\n# A comment.\n\n"))
    assert digests() == before


def test_a_changed_constant_is_refused_and_changes_nothing(run_cell, tmp_path):
    run_cell(CELL)
    before = contents(interrupted(short(**MINE), tmp_path))
    run_cell(CELL.replace("50.0", "5.0"))
    with pytest.raises(mas.BadInput, match="the rule Mine has changed"):
        mas.resume(tmp_path)
    assert contents(tmp_path) == before
    run_cell(CELL)
    assert_same(mas.resume(tmp_path, report=False), local(short(**MINE)))


PLUGIN = """
import os
from pathlib import Path

import numpy as np

import mas

HERE = Path(__file__).parent
BONUS = np.loadtxt(HERE / "data" / "bonus.txt") + float(os.environ["MORE"])


class FromData(mas.Shaping, kind="from_data"):
    def reward(self, outcome):
        return outcome.payoff + BONUS


class Late(mas.MatrixGame, kind="late"):
    def payoff(self, mine, theirs):
        return float((HERE / "payoff.txt").read_text()) * mine - theirs
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("MORE", "0")
    (folder := tmp_path / "project" / "data").mkdir(parents=True)
    files = {"rules.py": PLUGIN, "data/bonus.txt": "2", "payoff.txt": "2", "graph.csv": "1,2\n2,3\n"}
    for name, text in files.items():
        (folder.parent / name).write_text(text)
    topology = {"kind": "file", "path": folder.parent / "graph.csv"}
    plugins = [folder.parent / "rules.py"]
    return short(plugins=plugins, game="late", topology=topology, agents__learners__shaping="from_data")


@pytest.mark.parametrize("name", ["project/data/bonus.txt", "project/payoff.txt", "out/payoff.txt", None])
def test_a_plugins_changed_data_is_refused(project, tmp_path, monkeypatch, name):
    interrupted(project, tmp_path / "out")
    if name:
        (tmp_path / name).write_text("3")
    else:
        monkeypatch.setenv("MORE", "1")
    with pytest.raises(mas.BadInput, match=f"{name or 'the rule FromData'} has changed"):
        mas.resume(tmp_path / "out")


def test_a_plugins_helper_from_elsewhere_counts_too(tmp_path, monkeypatch):
    text = "import mas, installed\nclass Odd(mas.Shaping, kind='odd'):\n    def reward(self, outcome):\n"
    (tmp_path / "rules.py").write_text(f"{text}        return installed.bonus()\n")
    found = []
    for bonus in (1, 2):
        monkeypatch.setitem(sys.modules, "installed", module := ModuleType("installed"))
        exec(f"def bonus():\n    return {bonus}", vars(module))
        found.append(study_digests(Study(short(plugins=[tmp_path / "rules.py"], agents__learners__shaping="odd"))))
    assert found[0] != found[1]


def test_a_folder_resumes_and_reruns_without_the_project_that_it_came_from(project, tmp_path):
    expected = local(project)
    folder = interrupted(project, tmp_path / "out").rename(tmp_path / "moved")
    shutil.rmtree(tmp_path / "project")
    assert_same(mas.resume(folder, report=False), expected)
    mas.simulate(folder / "scenario.yaml", "local", out=tmp_path / "again", report=False)
    shutil.rmtree(folder)
    assert_same(local(mas.load(tmp_path / "again" / "scenario.yaml")), expected)


@pytest.mark.parametrize("name", ["../payoff.txt", "../../data/payoff.txt", "summary.csv"])
def test_so_does_one_whose_data_lie_above_the_plugin_or_have_the_name_of_a_result(tmp_path, name):
    (home := tmp_path / "project" / "code" / "rules").mkdir(parents=True)
    (home / name).parent.mkdir(exist_ok=True)
    (home / name).write_text("2")
    (home / "rules.py").write_text(PLUGIN.replace("payoff.txt", name).replace("BONUS = ", "# "))
    scenario = short(plugins=[home / "rules.py"], game="late")
    expected, folder = local(scenario), interrupted(scenario, tmp_path / "out")
    shutil.rmtree(tmp_path / "project")
    assert_same(mas.resume(folder, report=False), expected)
    assert_same(local(mas.load(folder / "scenario.yaml")), expected)


def test_a_hidden_file_that_a_plugin_reads_is_not_copied(tmp_path):
    (tmp_path / ".secret").write_text("2")
    (tmp_path / "rules.py").write_text(PLUGIN.replace("payoff.txt", ".secret").replace("BONUS = ", "# "))
    folder = interrupted(short(plugins=[tmp_path / "rules.py"], game="late"), tmp_path / "out")
    assert not list(folder.rglob(".secret"))


def test_a_later_version_may_change_a_shipped_plugin(tmp_path):
    check_files({str(find("calvano_pricing.py")): "an earlier digest"}, tmp_path)
    with pytest.raises(mas.BadInput, match="has changed"):
        check_files({__file__: "an earlier digest"}, tmp_path)


def test_another_run_in_the_place_of_start_from_is_refused_and_is_not_needed(tmp_path):
    def train(seed):
        mas.simulate(short(topology="pair", seed=seed), "local", out=tmp_path / "earlier", report=False)

    train(1)
    scenario = short(topology="pair", agents__learners__learner__start_from=tmp_path / "earlier")
    expected, folder = local(scenario), interrupted(scenario, tmp_path / "out")
    shutil.rmtree(tmp_path / "earlier")
    train(2)
    with pytest.raises(mas.BadInput, match=r"earlier/tables\.npz has changed"):
        mas.resume(folder)
    np.testing.assert_equal(local(mas.load(folder / "scenario.yaml")).tables, expected.tables)
    shutil.rmtree(tmp_path / "earlier")
    assert_same(mas.resume(folder, report=False), expected)
