"""Copies of the files that a run reads, so that its folder needs no other."""

import os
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

LEVELS_ABOVE = 2
"""A plug-in may reach its data from `__file__` through this many folders above its own."""


def save_inputs(folder: Path, scenario: Scenario, points: Iterable[Point]) -> list[Path]:
    """Gives the originals that have to stay as they are. A graph file's hash is in the scenario already."""
    graph_files = set(scenario.topology.paths) if isinstance(scenario.topology, File) else set()
    trials: dict[Path, set[tuple[str, str]]] = defaultdict(set)
    for point in points:
        for _, rule in rules_of(point.scenario):
            if isinstance(rule, File):
                graph_files.update(rule.paths)
            elif isinstance(saved := vars(rule).get("start_from"), Saved):
                trials[saved.folder].add((str(saved.point), str(saved.trial)))
    for path in graph_files:
        _copy(path, folder / place_of_copy(path))
    for earlier, wanted in trials.items():
        _copy_tables(earlier / TABLES, wanted, folder / place_of_copy(earlier) / TABLES)
    return [*_save_code(folder, scenario), *filter(Path.is_file, (earlier / TABLES for earlier in trials))]


def plugin_folder(scenario: Scenario) -> Path:
    """Where the plug-ins go: beside scenario.yaml, unless their data files would then lie outside or be in the way."""
    for name, home in _data_files(scenario).values():
        if name and (name.parts[0] == ".." or is_reserved(name)):
            return Path("plugins", *home.parts[1:][-LEVELS_ABOVE:])
    return Path()


def _data_files(scenario: Scenario) -> dict[Path, tuple[Path | None, Path]]:
    """For each, its path from its plug-in's folder if it is to be copied, and that folder."""
    files = {}
    for path, home in list(scenario._code.data_files.items()):
        if is_users_data(path):
            name = Path(os.path.relpath(path, home))
            # Folders get shared, so neither the system's files nor hidden ones, which may hold secrets, go in.
            is_near = name.parts.count("..") <= min(LEVELS_ABOVE, max(len(home.parts) - 2, 0))
            is_hidden = any(part.startswith(".") and part != ".." for part in name.parts)
            files[path] = name if is_near and not is_hidden else None, home
    return files


def _save_code(folder: Path, scenario: Scenario) -> list[Path]:
    plugins, data = folder / plugin_folder(scenario), _data_files(scenario)
    for name, source in code_files(scenario).items():
        with atomic((plugins if name in scenario._code.files else folder) / name, parents=True) as file:
            file.write(source)
    for path, (place, _) in data.items():
        if place:
            _copy(path, plugins / place)
    return list(filter(Path.is_file, [*scenario._code.originals, *data]))


def _copy(original: Path, copy: Path) -> None:
    with original.open("rb") as source, atomic(copy, parents=True) as file:
        shutil.copyfileobj(source, file)


def _copy_tables(original: Path, trials: set[tuple[str, str]], copy: Path) -> None:
    """Only those of some points and trials, since a sweep's can come to gigabytes."""
    if original.is_file():  # A group that got no agents has read nothing.
        with np.load(original, allow_pickle=False) as arrays, atomic(copy, parents=True) as file:
            np.savez(file, **{key: arrays[key] for key in arrays if tuple(key.split("/")[:2]) in trials})
