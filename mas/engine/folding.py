"""Moves a kernel's narrow counts into the wide ones. It runs hundreds of times a batch, however small the batch."""

import numba
import numpy as np


@numba.njit(cache=True)
def fold(narrow: np.ndarray, pack: int, bounds: np.ndarray, by_lane: np.ndarray, by_point: np.ndarray) -> None:
    """Empties `narrow`, whose rows repeat the lanes `pack` times, into as many rows of `by_lane` and `by_point`."""
    for row in range(len(narrow)):
        counts, lanes = narrow[row], bounds[-1]
        for repeat in range(1, pack):
            for lane in range(lanes):
                counts[lane] += counts[repeat * lanes + lane]
        for point in range(len(bounds) - 1):
            own, totals, total = counts[bounds[point] : bounds[point + 1]], by_lane[row, bounds[point] :], 0
            for lane in range(len(own)):
                totals[lane] += own[lane]
                total += own[lane]
            by_point[row, point] += total
        counts[:] = 0
