"""The scenario.yaml of a result folder, and the files that it needs beside it."""

from pathlib import Path
from typing import Any

from mas.results.folder import atomic
from mas.rules.base import Section, plain
from mas.rules.graph_files import File
from mas.rules.saved import with_full_folders
from mas.rules.topologies import Edges, Given, as_graph, is_graph
from mas.scenario.messages import located
from mas.scenario.model import Scenario
from mas.scenario.paths import key_like, to_data, with_value
from mas.scenario.points import label_of
from mas.scenario.saved_code import save_code
from mas.scenario.sweep import Cases, Span, settings
from mas.scenario.yaml_text import dump
from topologies import Graph
from topologies.readers import npz

INLINE_EDGES = 1000
"""A longer list of edges goes into a file, since a scenario's text is bounded."""

Graphs = dict[str, Graph]
"""By the name of the file that each needs."""


def save_scenario(folder: Path, scenario: Scenario) -> None:
    save_code(scenario, folder)
    text, graphs = _written(scenario)
    for name, graph in graphs.items():
        with atomic(folder / name) as file:
            npz.write(graph, file)
    with atomic(folder / "scenario.yaml") as file:
        file.write(text.encode())


def scenario_text(scenario: Scenario) -> str:
    """With every default filled in."""
    return _written(scenario)[0]


def _written(scenario: Scenario) -> tuple[str, Graphs]:
    graphs: Graphs = {}
    topology = _graph_as_file(scenario.topology, graphs) or scenario.topology
    data = to_data(scenario.model_copy(update={"topology": topology, "sweep": {}}))
    # Where a kind is swept, one kind's defaults would be unknown keys to the next.
    for path in {path for entry in scenario.sweep.items() for _, paths in settings(*entry) for path in paths}:
        *section, last = path.split(".")
        if plain(last) == "kind":
            data = with_value(data, ".".join(section), to_data(_at(scenario, section), defaults=False))
    with located(scenario._source):
        data["sweep"] = {name: _axis(name, axis, scenario, graphs) for name, axis in scenario.sweep.items()}
    data["plugins"] = [plugin.name for plugin in scenario.plugins]
    return dump(_without_objects(data)), graphs


def _at(value: Any, names: list[str]) -> Any:
    for name in names:
        value = value.get(key_like(value, name)) if isinstance(value, dict) else getattr(value, plain(name), None)
    return value


def _graph_as_file(topology: Any, graphs: Graphs) -> dict[str, Any] | None:
    """For a graph that the scenario's text cannot hold."""
    if isinstance(topology, Given) or (isinstance(topology, Edges) and len(topology.edges) > INLINE_EDGES):
        graph = topology.graph(0)
    elif is_graph(topology):
        graph = as_graph(topology)
    else:
        return None
    name = f"graph-{graph.digest}.npz"
    graphs[name] = graph
    return {"kind": "file", "path": name}


def _axis(name: str, axis: Any, scenario: Scenario, graphs: Graphs) -> Any:
    """Where a value has to change to stay valid, the entry becomes cases that keep its name in the results."""
    if isinstance(axis, Span):
        return to_data(axis, defaults=False)
    positions = settings(name, axis)
    pinned = [_pinned(paths, scenario, graphs) for _, paths in positions]
    if not isinstance(axis, Cases) and not any(pinned):
        return to_data(axis, defaults=False)
    cases: dict[str, Any] = {}
    for (value, paths), changes in zip(positions, pinned, strict=True):
        label = str(label_of(value))
        cases[f"{label} #{len(cases) + 1}" if label in cases else label] = to_data(paths | changes, defaults=False)
    return {"cases": cases}


def _pinned(paths: dict[str, Any], scenario: Scenario, graphs: Graphs) -> dict[str, Any]:
    """What stands for the graphs and files among some swept paths."""
    changes: dict[str, Any] = {}
    for path, value in paths.items():
        if plain(path) == "topology":
            kind = plain(value.get(key_like(value, "kind"))) if isinstance(value, dict) else None
            if isinstance(value, dict) and kind in ("file", "edges"):
                keys = {key: item for key, item in value.items() if plain(key) != "kind"}
                is_whole = key_like(keys, "path" if kind == "file" else "edges") in keys
                value = (File if kind == "file" else Edges).model_validate(keys) if is_whole else value
            if isinstance(value, File):
                changes[path] = to_data(value, defaults=False) | {"sha256": value.sha256}
            elif saved := _graph_as_file(value, graphs):
                changes[path] = saved
        elif plain(path) == "topology.path" and isinstance(scenario.topology, File):
            file = File(path=value)
            changes |= {path: str(file.path), "topology.sha256": file.sha256}
        elif isinstance(value, dict | str | Path) and (full := with_full_folders(path, value)) != value:
            changes[path] = full
    return changes


def _without_objects(data: Any) -> Any:
    if isinstance(data, dict):
        return {_without_objects(key): _without_objects(value) for key, value in data.items()}
    if isinstance(data, list | tuple | range):
        return list(map(_without_objects, data))
    if isinstance(data, Section):
        return _without_objects({"kind": type(data).__name__, **{name: to_data(value) for name, value in data}})
    data = data.tolist() if hasattr(data, "tolist") else data
    return data if isinstance(data, str | int | float | list | None) else str(data)
