"""Lanes that share a graph and a spec, with all that a block needs to start them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mas.engine.plan.spec import KernelSpec
from mas.engine.plan.timetable import Timetable
from mas.rules.games import Game
from mas.scenario.model import Evaluate


class PointNumbers(NamedTuple):
    """What sets a sweep point apart from the others of its batch."""

    point: int
    seed: int
    parameters: list[list[Any]]
    """For each cohort, a number or a rate for each parameter row."""
    initial: list[dict[str, Any]]
    """For each cohort, each table's first values."""


@dataclass(frozen=True, eq=False)
class Batch:
    spec: KernelSpec
    roles: tuple[int, ...]
    """For each cohort."""
    players: tuple[int, ...]
    game: Game
    """The first point's. The others differ only in their parameter rows."""
    evaluate: Evaluate | None
    timetable: Timetable
    points: list[PointNumbers]
    point_of: np.ndarray
    """For each lane, its place in `points`, ascending."""
    trials: np.ndarray
    recorded: np.ndarray
    """The lanes whose agents go into the results."""
    traced: np.ndarray
    """The slots whose traces do."""
    framed: int | None
    """The lane whose frames do."""

    @property
    def lanes(self) -> int:
        return len(self.trials)

    @property
    def point_bounds(self) -> np.ndarray:
        """Each point's first lane, and then the number of lanes."""
        return np.searchsorted(self.point_of, np.arange(len(self.points) + 1))
