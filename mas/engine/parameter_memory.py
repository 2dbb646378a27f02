"""Lays out the numbers that kernels only read: a group's parameters and rates, and a state game's transitions."""

from typing import NamedTuple

import numpy as np

from mas.engine.memory import TransitionMemory, aligned, padded
from mas.engine.plan.batch import Batch
from mas.engine.plan.spec import GroupSpec
from mas.engine.plan.transitions import transitions_of
from mas.engine.steps.rates import terms
from mas.rules.games import Game, StateGame


class ParameterMemory(NamedTuple):
    """Fields of `GroupMemory`."""

    points: int
    parameters: np.ndarray
    rate_count: int
    rate_places: np.ndarray
    rates: np.ndarray


def parameter_memory(spec: GroupSpec, batch: Batch, group: int, points: np.ndarray) -> ParameterMemory:
    """With an item for each of `points`, which are places in the batch's."""
    numbers, points = [point.parameters[group] for point in batch.points], np.resize(points, padded(len(points)))
    starts = np.array([[getattr(number, "start", number) for number in own] for own in numbers], float)[points]
    parameters, places = aligned(starts.size), np.zeros((starts.shape[1], 2), np.int32)
    for _, _, grid in (parameter for binding in spec.bindings for parameter in binding.parameters):
        rows = slice(grid.offset, grid.offset + grid.size)
        grid.view(parameters, len(points))[:] = starts[:, rows].reshape(-1, grid.rows, grid.columns)
        entry_step, point_step = (len(points), 1) if grid.planar else (1, grid.size)
        places[rows, 0], places[rows, 1] = grid.offset * len(points) + entry_step * np.arange(grid.size), point_step
    varying = [row for row, column in enumerate(zip(*numbers, strict=True)) if set(map(type, column)) != {float}]
    rates = np.array([[term for row in varying for term in terms(own[row])] for own in numbers], float)
    return ParameterMemory(len(points), parameters, len(varying), places[varying], rates.T.take(points, axis=1))


def transition_memory(game: Game) -> TransitionMemory:
    """Empty unless it is a state game."""
    if not isinstance(game, StateGame):
        none = np.zeros(0, np.int32)
        return TransitionMemory(0, 0, 0, 0, none, np.zeros(0), none, none)
    table = transitions_of(game)
    (states, actions), limit = table.moves.shape[:2], game.step_limit() or 0
    return TransitionMemory(
        states, actions, game.chances, limit, table.moves, table.endings, table.starts, table.symmetries
    )
