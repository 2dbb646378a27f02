"""Each point's scenario as plain data, read from the results without loading a plug-in or a graph."""

import math
from typing import Any

import numpy as np
import yaml
from pydantic import TypeAdapter

from mas.errors import BadInput
from mas.rules.base import plain
from mas.scenario.paths import key_like, with_value
from mas.scenario.sweep import Axis, Cases, settings


class Settings:
    def __init__(self, scenario: str, points: int) -> None:
        try:
            self._base = yaml.load(scenario, yaml.CSafeLoader)
            sweep = TypeAdapter(dict[str, Axis]).validate_python(self._base.pop("sweep"))
        except (yaml.YAMLError, ValueError, KeyError, AttributeError, TypeError):
            raise BadInput("scenario.yaml has been changed since the run, and no longer reads as a scenario") from None
        self.named_cases = {name for name, axis in sweep.items() if isinstance(axis, Cases)}
        self._axes = [[paths for _, paths in settings(*entry)] for entry in sweep.items()]
        if (listed := math.prod(map(len, self._axes))) != points:
            raise BadInput(f"scenario.yaml has been changed since the run: it has {listed:,} points, not {points:,}")

    def at(self, point: int) -> dict[str, Any]:
        position = np.unravel_index(point, list(map(len, self._axes))) if self._axes else ()
        changes = [change for axis, index in zip(self._axes, position, strict=True) for change in axis[index].items()]
        data = self._base
        for path, value in sorted(changes, key=lambda change: change[0].count(".")):
            data = with_value(data, path, value)
        return data

    def rounds(self, point: int) -> tuple[int, int]:
        """The first and the last measured round."""
        from mas.scenario.model import Measure, Scenario

        data = self.at(point)
        measure = rule(data, "measure")
        window = Measure.model_construct(last=measure.get("last"), from_round=measure.get("from_round"))
        return Scenario.model_construct(rounds=data["rounds"], measure=window).first_measured, data["rounds"]


def rule(data: dict[str, Any], name: str) -> dict[str, Any]:
    """A section as a mapping, whether it is spelled out, a bare kind, or left out."""
    value = data.get(key_like(data, name))
    return value if isinstance(value, dict) else {"kind": value or "none"}


def kind(data: dict[str, Any], name: str) -> str:
    section = rule(data, name)
    return plain(section.get(key_like(section, "kind")))
