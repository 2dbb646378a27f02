"""The scenario.yaml of a result folder, and the files that it needs beside it."""

from pathlib import Path
from typing import Any

from mas.results.folder import atomic
from mas.rules.base import Section
from mas.rules.topologies import Given, as_graph
from mas.scenario.model import Scenario
from mas.scenario.paths import to_data, with_value
from mas.scenario.plugins import copy_plugins
from mas.scenario.sweep import settings
from mas.scenario.yaml_text import dump


def save_scenario(folder: Path, scenario: Scenario) -> None:
    copy_plugins(scenario.plugins, folder)
    with atomic(folder / "scenario.yaml") as file:
        file.write(scenario_text(scenario).encode())


def scenario_text(scenario: Scenario) -> str:
    """With every default filled in."""
    data = to_data(scenario)
    # Where a kind is swept, one kind's defaults would be unknown keys to the next.
    for path in {path for entry in scenario.sweep.items() for _, paths in settings(*entry) for path in paths}:
        *section, last = path.split(".")
        if last == "kind":
            rule: Any = scenario
            for name in section:
                rule = rule.get(name) if isinstance(rule, dict) else getattr(rule, name, None)
            data = with_value(data, ".".join(section), to_data(rule, defaults=False))
    data["plugins"] = [plugin.name for plugin in scenario.plugins]
    return dump(_without_objects(data))


def _without_objects(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_objects(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_without_objects, data))
    if isinstance(data, Given) or hasattr(data, "adj"):
        graph = data.given if isinstance(data, Given) else as_graph(data)
        return {"kind": "edges", "edges": graph.labels[graph.edges].tolist()}
    if isinstance(data, Section):
        return {"kind": type(data).__name__, **{name: to_data(value) for name, value in data}}
    return data.item() if hasattr(data, "item") else data
