"""Scenarios in brief: how some differ, and what files one needs."""

from collections.abc import Iterator
from typing import Any

from mas.results.results import Results
from mas.results.settings import as_text

UNSET = "–"
_FILE_KEYS = ("path", "folder", "start_from")


def _leaves(data: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each value by its dotted path."""
    if isinstance(data, dict) and data:
        for key, value in data.items():
            yield from _leaves(value, f"{path}.{key}" if path else str(key))
    else:
        yield path, data


def differences(runs: list[Results]) -> list[list[str]]:
    """A row for each path on which the scenarios differ: the path, and its value in each."""

    def values(results: Results) -> dict[str, str]:
        data = results.settings.data
        own = {path: as_text(value) for path, value in _leaves({**data, "sweep": None}) if value is not None}
        return own | {f"sweep.{name}": as_text(axis) for name, axis in data["sweep"].items()}

    tables = list(map(values, runs))
    # A key that only some have stays beside the others of its section.
    paths = list(dict.fromkeys(path for table in tables for path in table))
    sections = list(dict.fromkeys(path.partition(".")[0] for path in paths))
    paths.sort(key=lambda path: sections.index(path.partition(".")[0]))
    rows = [[path, *(table.get(path, UNSET) for table in tables)] for path in paths]
    return [row for row in rows if len(set(row[1:])) > 1]


def needed_files(results: Results) -> list[str]:
    """The plug-ins, graph files and earlier result folders that the scenario names."""
    data = results.settings.data
    named = [
        item
        for path, value in _leaves(data)
        for item in (value if isinstance(value, list) else [value])
        if isinstance(item, str) and path.rpartition(".")[2] in _FILE_KEYS
    ]
    return list(dict.fromkeys([*map(str, data.get("plugins") or ()), *named]))
