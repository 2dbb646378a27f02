"""Stopping a run, and going on with it."""

import json
import resource
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest
from helpers import assert_same, local, triangle
from stopping import OFTEN, contents, interrupted, short, stop_at

import mas
from mas.results.folder import read_run

PLUGIN = """
from mas import Shaping

class Doubled(Shaping, kind="doubled"):
    def reward(self, outcome):
        return 2 * outcome.payoff
"""


@contextmanager
def files_of_at_most(size):
    """Writing more fails as on a full disk: part of the way through."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def uncompiled(monkeypatch):
    monkeypatch.setenv("MAS_UNCOMPILED", "1")


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        ("ipd_triangle", {"schedule": "async"}),
        ("ipd_triangle", {"schedule": "random_sequential"}),
        (
            "ipd_triangle",
            {"agents.learners.learner.kind": "sarsa", "agents.learners.observation": "cooperating_neighbours"},
        ),
        ("ipd_triangle", {"topology": {"kind": "erdos_renyi", "n": 6, "mean_degree": 3, "resample": "per_trial"}}),
        ("fermi_lattice", {"topology.side": 4, "sweep": {}}),
        ("public_goods", {"topology.side": 4, "sweep": {}}),
        ("q_versus_tit_for_tat", {"sweep": {}}),
        ("soccer", {"evaluate.games": 3}),
    ],
    ids=str,
)
def test_a_resumed_run_equals_one_that_never_stopped(uncompiled, tmp_path, name, overrides):
    scenario = mas.load(name, {"rounds": 30, "trials": 3, "measure": {"last": 0.8}} | overrides)
    assert_same(mas.resume(interrupted(scenario, tmp_path), report=False), local(scenario))
    assert not (tmp_path / "checkpoint").exists()


def test_a_run_can_change_its_placement_at_every_resume(cluster, tmp_path):
    scenario = triangle(rounds=60)
    interrupted(scenario, tmp_path, 0.2, "per-agent")
    with pytest.raises(KeyboardInterrupt):
        mas.resume(tmp_path, "shards", 2, progress=stop_at(0.6))
    results = mas.resume(tmp_path, "local", report=False)
    assert results.run["resumes"] == 2
    assert_same(results, local(scenario))


def test_a_sweep_does_not_redo_finished_points(uncompiled, tmp_path):
    scenario, shares = short(sweep={"rounds": [20, 21, 22, 23]}), []
    results = mas.resume(interrupted(scenario, tmp_path, 0.55), progress=shares.append, report=False)
    assert min(shares) > 0.55
    assert_same(results, local(scenario))


def test_a_full_disk_costs_neither_the_last_checkpoint_nor_passes_for_finished(uncompiled, tmp_path):
    folder = interrupted(short(), tmp_path)
    before = {path.name: path.read_bytes() for path in (folder / "checkpoint").iterdir() if path.name != "lock"}
    # The first run fails in a checkpoint, and the second in the tables.
    for every in (1e-9, 1000):
        with files_of_at_most(3000), pytest.raises(mas.RunFailed, match="Cannot write to"):
            mas.resume(folder, checkpoint_every=every, report=False)
        assert all((folder / "checkpoint" / name).read_bytes() == data for name, data in before.items())
        with pytest.raises(mas.BadInput, match="is failed"):
            mas.read_results(folder)
    assert_same(mas.resume(folder, report=False), local(short()))


@pytest.mark.parametrize("changed", ["graph.edges", "doubled.py", "out/doubled.py", "out/scenario.yaml"])
def test_a_changed_input_is_refused_until_it_is_put_back(uncompiled, tmp_path, changed):
    (tmp_path / "graph.edges").write_text("0 1\n1 2\n")
    (tmp_path / "doubled.py").write_text(PLUGIN)
    topology = {"kind": "file", "path": str(tmp_path / "graph.edges")}
    scenario = short(topology=topology, plugins=[str(tmp_path / "doubled.py")], agents__learners__shaping="doubled")
    folder, path = interrupted(scenario, tmp_path / "out"), tmp_path / changed
    original = path.read_text()
    path.write_text(original.replace("2", "3"))
    with pytest.raises(mas.BadInput, match="changed"):
        mas.resume(folder)
    path.write_text(original)
    assert_same(mas.resume(folder, report=False), local(scenario))


def test_a_notebooks_rule_resumes_once_it_is_defined_again_unchanged(tmp_path):
    def session(factor, line):
        cells = f"import mas, signal\n{PLUGIN.replace('2 *', f'{factor} *')}\n{line}"
        words = [sys.executable, "-c", f"import os; os.environ['MAS_UNCOMPILED'] = '1'\n{cells}"]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True).stderr

    scenario = "mas.load('ipd_triangle', {'rounds': 30, 'trials': 2, 'agents.learners.shaping': Doubled()})"
    stop = "lambda _: signal.raise_signal(2)"
    assert "--resume" in session(2, f"mas.simulate({scenario}, 'local', out='out', progress={stop}, **{OFTEN})")
    assert "the rule Doubled has changed" in session(3, "mas.resume('out')")
    assert session(2, "mas.resume('out', report=False)") == ""
    assert read_run(tmp_path / "out")["status"] == "done"


@pytest.mark.parametrize(
    "damage",
    ["cut short", "one bit", "pickled", "another file", "a later format", "format 1", "another round", "another run"],
)
def test_a_damaged_checkpoint_is_refused_with_a_way_out(uncompiled, tmp_path, damage):
    folder = interrupted(short(), tmp_path / "run") / "checkpoint"
    (state,), index = folder.glob("*.npz"), json.loads((folder / "index.json").read_text())
    edits = {"a later format": {"format": 3}, "format 1": {"format": 1}, "another round": {"paused": {state.name: 2}}}
    if damage == "cut short":
        state.write_bytes(state.read_bytes()[:500])
    elif damage == "pickled":
        np.savez(state, rows=np.array([{}], object))
    elif damage == "one bit":
        data = bytearray(state.read_bytes())
        data[data.index(b"NUMPY") + 130] ^= 1
        state.write_bytes(data)
    elif damage in edits:
        (folder / "index.json").write_text(json.dumps(index | edits[damage]))
    else:
        other = interrupted(short(seed=2), tmp_path / "other") / "checkpoint"
        if damage == "another file":
            shutil.copy(*other.glob("*.npz"), state)
        else:
            shutil.copytree(other, folder, dirs_exist_ok=True)
    before = contents(folder.parent)
    with pytest.raises(mas.BadInput, match="to run from the start"):
        mas.resume(folder.parent)
    assert contents(folder.parent) == before
    shutil.rmtree(folder)
    assert_same(mas.resume(folder.parent, report=False), local(short()))


def test_a_checkpoint_resumes_under_a_later_version(uncompiled, tmp_path, monkeypatch):
    interrupted(short(), tmp_path)
    monkeypatch.setattr("mas.results.run_record.__version__", "99.0")
    results = mas.resume(tmp_path, report=False)
    assert [run["mas"] for run in (*results.run["earlier_versions"], results.run["versions"])] == [
        mas.__version__,
        "99.0",
    ]
    assert_same(results, local(short()))


def test_a_report_that_cannot_be_written_loses_nothing_and_says_so(uncompiled, tmp_path, caplog):
    def block_the_figures(_):
        (tmp_path / "figures").touch()

    results = mas.simulate(short(), "local", out=tmp_path, progress=block_the_figures)
    assert "The report could not be drawn" in caplog.text
    assert_same(mas.read_results(tmp_path), results)


def test_a_rule_that_cannot_compile_leaves_no_folder(command, tmp_path):
    (tmp_path / "doubled.py").write_text(PLUGIN.replace("2 * outcome.payoff", "len(open('x').read())"))
    settings = [f"--set=plugins=[{tmp_path / 'doubled.py'}]", "--set=agents.learners.shaping=doubled"]
    ended = command("ipd_triangle", *settings)
    assert ended.returncode == 2
    assert "doubled.py:6" in ended.stderr
    assert not (tmp_path / "results").exists()


def test_an_error_in_a_rule_is_reported_and_not_retried(cluster, tmp_path):
    (tmp_path / "doubled.py").write_text(PLUGIN.replace("2 * outcome.payoff", "1e308 * 10 * outcome.payoff"))
    scenario = short(plugins=[str(tmp_path / "doubled.py")], agents__learners__shaping="doubled")
    with pytest.raises(mas.RunFailed, match="doubled"):
        mas.simulate(scenario, "shards", 2, out=tmp_path / "out")
    run = read_run(tmp_path / "out")
    assert (run["status"], run["recoveries"]) == ("failed", [])
