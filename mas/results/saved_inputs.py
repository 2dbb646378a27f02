"""Copies of the files that a run reads, so that its folder needs no other."""

import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from mas.results.folder import atomic, is_reserved
from mas.rules.files import place_of_copy
from mas.rules.graph_files import File
from mas.rules.saved import TABLES, Saved
from mas.scenario.coherence import rules_of
from mas.scenario.model import Scenario
from mas.scenario.points import Point
from mas.scenario.saved_code import code_files
from mas.scenario.user_code import is_users_data


def save_inputs(folder: Path, scenario: Scenario, points: Iterable[Point]) -> list[Path]:
    """Gives the originals that have to stay as they are. A graph file's hash is in the scenario already."""
    graph_files = {scenario.topology.path} if isinstance(scenario.topology, File) else set()
    trials: dict[Path, set[tuple[str, str]]] = defaultdict(set)
    for point in points:
        for _, rule in rules_of(point.scenario):
            if isinstance(rule, File):
                graph_files.add(rule.path)
            elif isinstance(saved := vars(rule).get("start_from"), Saved):
                trials[saved.folder].add((str(saved.point), str(saved.trial)))
    for path in graph_files:
        _copy(path, folder / place_of_copy(path))
    for earlier, wanted in trials.items():
        _copy_tables(earlier / TABLES, wanted, folder / place_of_copy(earlier) / TABLES)
    code = code_files(scenario)
    for name, source in code.items():
        with atomic(folder / name, parents=True) as file:
            file.write(source)
    data = {path: home for path, home in list(scenario._code.data_files.items()) if is_users_data(path)}
    for path, home in data.items():
        if path.is_relative_to(home) and not is_reserved(name := str(path.relative_to(home))) and name not in code:
            _copy(path, folder / name)
    originals = [*scenario._code.originals, *data, *(earlier / TABLES for earlier in trials)]
    return list(filter(Path.is_file, originals))


def _copy(original: Path, copy: Path) -> None:
    with original.open("rb") as source, atomic(copy, parents=True) as file:
        shutil.copyfileobj(source, file)


def _copy_tables(original: Path, trials: set[tuple[str, str]], copy: Path) -> None:
    """Only those of some points and trials, since a sweep's can come to gigabytes."""
    if original.is_file():  # A group that got no agents has read nothing.
        with np.load(original, allow_pickle=False) as arrays, atomic(copy, parents=True) as file:
            np.savez(file, **{key: arrays[key] for key in arrays if tuple(key.split("/")[:2]) in trials})
