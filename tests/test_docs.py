"""Runs each page's examples from top to bottom, in an empty folder.

A `python` block runs. In an `sh` block, the lines that start `python -m mas.run` run. A block whose first line is
`# file: NAME` is written to that file. `norun` after the language skips a block. Each run is checked at its full size,
and then played briefly in this process.
"""

import linecache
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mas import api
from mas.rules.base import FAMILIES
from mas.run import app
from mas.scenario.coherence import rules_of
from mas.testing.settings import shortened

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = "python -m mas.run "
MOST_UNCOMPILED = 30_000
"""Cells times rounds that Python plays faster than Numba compiles."""


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [
        (language, text)
        for language, words, text in blocks
        if "norun" not in words and (language == "python" or text.startswith("# file: ") or COMMAND in text)
    ]


@pytest.fixture
def brief_runs(monkeypatch):
    in_full = api.run

    def run(scenario, options, *arguments, **keywords):
        study, _ = api.plan(scenario)
        rounds = min(scenario.rounds, 8)
        work = sum(point_set.slots * len(point_set.points) for point_set in study.point_sets) * 2 * rounds
        has_own_rules = not all(rule.is_built_in() for _, rule in rules_of(scenario))
        options = replace(options, placement="local", actors=None, address=None, report=False)
        with monkeypatch.context() as during:
            during.setenv("MAS_UNCOMPILED", str(int(work <= MOST_UNCOMPILED and not has_own_rules)))
            return in_full(shortened(scenario, rounds, min(scenario.trials, 2)), options, *arguments, **keywords)

    monkeypatch.setattr(api, "run", run)


def run_command(line):
    words, target = shlex.split(line.removeprefix(COMMAND), comments=True), None
    if ">" in words:
        *words, _, target = words
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    if target:
        Path(target).write_text(result.stdout, encoding="utf-8")


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if examples(page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, brief_runs, cluster):
    monkeypatch.chdir(tmp_path)
    for point_set, kinds in FAMILIES.items():
        monkeypatch.setitem(FAMILIES, point_set, dict(kinds))
    notebook = {"__name__": "__main__"}
    for number, (language, text) in enumerate(examples(page)):
        if file := re.match(r"# file: (\S+)", text):
            Path(file[1]).write_text(text, encoding="utf-8")
        elif language == "python":
            name = f"<{page.name}, example {number + 1}>"
            linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
            exec(compile(text, name, "exec"), notebook)
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                if line.startswith(COMMAND):
                    run_command(line)
