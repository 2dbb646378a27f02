"""The command, as a user runs it."""

import subprocess
import sys

import pytest
from typer.testing import CliRunner

from mas.run import app
from mas.scenario.loading import find


def test_the_triangle_runs_on_three_actors_and_says_so(command, tmp_path):
    done = command(find("ipd_triangle"), "--set", "rounds=2000", "--quiet")
    assert (done.returncode, done.stderr) == (0, "")
    assert "all_prefer_cooperation" in done.stdout and "Placement per-agent, 3 Ray actors" in done.stdout
    (folder,) = (tmp_path / "results").iterdir()
    tables = {f"{name}.parquet" for name in ("trials", "series", "agents", "traces")}
    assert {path.name for path in folder.iterdir()} >= {
        "summary.csv",
        "scenario.yaml",
        "run.json",
        "report.html",
        *tables,
    }


def test_bad_input_exits_with_2_before_any_heavy_import_and_leaves_nothing(command, tmp_path):
    done = command("ipd_triangle", "--set", "agents.learners.shaping=null", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 2 and "Traceback" not in done.stderr and "needs a shaping" in done.stderr
    assert "pydantic" in imported and not imported & {"ray", "numba", "pandas", "networkx", "scipy", "matplotlib"}
    assert not list(tmp_path.iterdir())


def test_check_prints_the_plan_and_runs_nothing(command, tmp_path):
    done = command("ipd_topologies", "--check")
    assert done.returncode == 0 and not list(tmp_path.iterdir())
    assert all(words in done.stdout for words in ("random order", "2 to 4", "100,000 in all", "placement", "GB"))


def test_show_prints_a_scenario_with_its_comments(command):
    assert command("--show", "ipd_triangle").stdout == find("ipd_triangle").read_text(encoding="utf-8")


def test_a_reader_that_leaves_early_is_no_error():
    words = [sys.executable, "-m", "mas.run", "--show", "ipd_triangle"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_list_names_scenarios_kinds_and_parameters(command):
    listing = command("--list").stdout
    assert all(words in listing for words in ("ipd_traces", "boltzmann", "alpha, gamma"))


def test_a_point_without_kept_trials_is_missing_with_the_reason(command):
    never = ["agents.learners.exploration.epsilon=0", "agents.learners.learner.initial=[0, 1]", "rounds=20"]
    done = command("ipd_triangle", *(f"--set={change}" for change in never), "--placement=local", "--no-report")
    assert "all_prefer_cooperation  missing: no trial earned a bonus" in done.stdout
    assert "over all 500" in done.stdout


@pytest.mark.parametrize(
    "arguments", ["--show soccer --set trials=2", "--list --out run", "--list --set trials=2", "soccer --show soccer"]
)
def test_an_option_that_would_be_ignored_is_refused(arguments):
    done = CliRunner().invoke(app, arguments.split())
    assert done.exit_code == 2 and "kind" not in done.stdout
