"""Each point's scenario as plain data, read from the results without loading a plug-in or a graph."""

import math
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
import yaml
from pydantic import TypeAdapter

from mas.errors import BadInput
from mas.rules.base import plain
from mas.scenario.model import Measure, Scenario
from mas.scenario.paths import key_like, with_value
from mas.scenario.sweep import Axis, Cases, settings
from mas.scenario.yaml_text import dump

_WINDOW = ("last", "from_round")
LONGEST_TEXT = 200


class Settings:
    def __init__(self, scenario: str, points: int) -> None:
        try:
            self.data = yaml.load(scenario, yaml.CSafeLoader)
            self._base = dict(self.data)
            sweep = TypeAdapter(dict[str, Axis]).validate_python(self._base.pop("sweep"))
        except (yaml.YAMLError, ValueError, KeyError, AttributeError, TypeError):
            raise BadInput("scenario.yaml has been changed since the run, and no longer reads as a scenario") from None
        self.named_cases = {name for name, axis in sweep.items() if isinstance(axis, Cases)}
        self._axes = {name: [paths for _, paths in settings(name, axis)] for name, axis in sweep.items()}
        self._shape = [len(axis) for axis in self._axes.values()]
        if (listed := math.prod(self._shape)) != points:
            raise BadInput(f"scenario.yaml has been changed since the run: it has {listed:,} points, not {points:,}")

    def at(self, point: int) -> dict[str, Any]:
        position = zip(self._axes.values(), np.unravel_index(point, self._shape) if self._axes else (), strict=True)
        changes, data = [change for axis, index in position for change in axis[index].items()], self._base
        for path, value in sorted(changes, key=lambda change: change[0].count(".")):
            data = with_value(data, path, value)
        return data

    def for_each_point(self, find: Callable[[int], Any], matters: Callable[[list[str]], bool]) -> list[Any]:
        """`find(point)`, worked out once for the points that differ only in paths that do not matter to it."""
        firsts = np.arange(math.prod(self._shape)).reshape(self._shape)
        for place, axis in enumerate(self._axes.values()):
            if not any(matters(plain(path).split(".")) for paths in axis for path in paths):
                firsts = firsts.take([0], place)
        return list(map(cache(find), np.broadcast_to(firsts, self._shape).ravel().tolist()))

    def axes_on(self, *sections: str) -> list[str]:
        """The sweep's entries that set something in one of these sections."""
        return [
            name
            for name, axis in self._axes.items()
            if any(plain(path.partition(".")[0]) in sections for paths in axis for path in paths)
        ]

    @cached_property
    def windows(self) -> list[tuple[int, int]]:
        """Each point's first and last measured round."""
        return self.for_each_point(lambda point: _window(self.at(point)), lambda path: path[0] in ("rounds", "measure"))


def _window(data: dict[str, Any]) -> tuple[int, int]:
    measure = Measure.model_validate(
        {key: value for key, value in rule(data, "measure").items() if plain(key) in _WINDOW}
    )
    return Scenario.model_construct(rounds=int(data["rounds"]), measure=measure).first_measured, int(data["rounds"])


def rule(data: dict[str, Any], name: str) -> dict[str, Any]:
    """A section as a mapping, whether it is spelled out, a bare kind, or left out."""
    value = data.get(key_like(data, name))
    return value if isinstance(value, dict) else {"kind": value or "none"}


def kind(data: dict[str, Any], name: str) -> str:
    section = rule(data, name)
    return plain(section.get(key_like(section, "kind")))


def parameters(data: dict[str, Any], name: str) -> dict[str, Any]:
    return {key: value for key, value in rule(data, name).items() if plain(key) != "kind"}


def value_at(data: Any, path: str) -> Any:
    """What lies at a dotted path, or None. A key may have dots of its own, as a sweep's have."""
    if not path:
        return data
    if isinstance(data, list):
        data = {str(index): item for index, item in enumerate(data)}
    if not isinstance(data, dict):
        return None
    name, _, rest = (path, "", "") if key_like(data, path) in data else path.partition(".")
    return value_at(data.get(key_like(data, name)), rest)


def as_text(value: Any) -> str:
    """On one line, as one would type it."""
    if isinstance(value, dict) and list(value) == ["kind"]:
        value = value["kind"]
    return value if isinstance(value, str) else dump([value], inline=True).strip()[1:-1]


def brief(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
