"""The solution of a small zero-sum matrix game, by the simplex method, in code that compiles."""

from typing import Any

from mas.rules.maths import scratch

TINY = 1e-9


def solve(payoffs: Any, strategy: Any) -> float:
    """Fills `strategy` with the row player's safest mix, and returns the game's value.

    `payoffs` is the square matrix, one row after another.
    """
    size, low, high = len(strategy), min(payoffs), max(payoffs)
    floors = scratch(1, len(strategy))[0]
    for row in range(size):
        floors[row] = high
        for column in range(size):
            floors[row] = min(floors[row], payoffs[row * size + column])
    floor, ceiling = max(floors), high
    for column in range(size):
        highest = low
        for row in range(size):
            highest = max(highest, payoffs[row * size + column])
        ceiling = min(ceiling, highest)
    if floor < ceiling:
        return _simplex(payoffs, strategy, low, high - low)
    # A saddle point. Rows that are equally safe share the play, so that an untrained learner has no favourite.
    ties = 0
    for row in range(size):
        ties += floors[row] == floor
    for row in range(size):
        strategy[row] = 1 / ties if floors[row] == floor else 0.0
    return floor


def _simplex(payoffs: Any, strategy: Any, low: float, spread: float) -> float:
    """With payoffs A scaled into [1, 2], maximises sum(y) under A y <= 1. The dual solution is the row player's."""
    size, matrix, margins = len(strategy), scratch(len(strategy), len(strategy)), scratch(4, len(strategy))
    # A variable's label is its column, or size plus the row whose slack it is.
    bounds, gains, row_labels, column_labels = margins[0], margins[1], margins[2], margins[3]
    for row in range(size):
        bounds[row], gains[row], row_labels[row], column_labels[row] = 1.0, 1.0, size + row, row
        for column in range(size):
            matrix[row, column] = 1 + (payoffs[row * size + column] - low) / spread
    # Bland's rule of lowest labels cannot cycle. The limit is only against rounding.
    for _ in range(50 * size * size):
        column = row = -1
        for other in range(size):
            if gains[other] > TINY and (column < 0 or column_labels[other] < column_labels[column]):
                column = other
        if column < 0:
            break
        least = 0.0
        for other in range(size):
            if matrix[other, column] > TINY:
                room = max(bounds[other], 0.0) / matrix[other, column]
                if row < 0 or room < least or (room == least and row_labels[other] < row_labels[row]):
                    row, least = other, room
        _pivot(matrix, bounds, gains, row, column)
        row_labels[row], column_labels[column] = column_labels[column], row_labels[row]
    for row in range(size):
        strategy[row] = 0.0
    for column in range(size):
        if column_labels[column] >= size:
            strategy[int(column_labels[column]) - size] = max(-gains[column], 0.0)
    total = sum(strategy)
    for row in range(size):
        strategy[row] /= total
    return low + (1 / total - 1) * spread


def _pivot(matrix: Any, bounds: Any, gains: Any, row: int, column: int) -> None:
    inverse, matrix[row, column] = 1 / matrix[row, column], 1.0
    bounds[row] *= inverse
    for entry in range(len(bounds)):
        matrix[row, entry] *= inverse
    for other in range(len(bounds)):
        if other != row:
            bounds[other] -= matrix[other, column] * bounds[row]
            _eliminate(matrix[other], matrix[row], column)
    _eliminate(gains, matrix[row], column)


def _eliminate(row: Any, pivot_row: Any, column: int) -> None:
    factor, row[column] = row[column], 0.0
    for entry in range(len(row)):
        row[entry] -= factor * pivot_row[entry]
