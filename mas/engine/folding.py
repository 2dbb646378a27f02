"""Moves a kernel's narrow counts into the wide ones. It runs hundreds of times a batch, however small the batch."""

import numba
import numpy as np


@numba.njit(cache=True)
def fold(narrow: np.ndarray, pack: int, point_of: np.ndarray, by_lane: np.ndarray, by_point: np.ndarray) -> None:
    """Empties `narrow`, whose rows repeat the lanes `pack` times, into as many rows of `by_lane` and `by_point`."""
    lanes = len(point_of)
    for row in range(len(narrow)):
        for repeat in range(1, pack):
            for lane in range(lanes):
                narrow[row, lane] += narrow[row, repeat * lanes + lane]
        point, total = 0, 0
        for lane in range(lanes):
            by_lane[row, lane] += narrow[row, lane]
            if point_of[lane] != point:
                by_point[row, point] += total
                point, total = point_of[lane], 0
            total += narrow[row, lane]
        by_point[row, point] += total
        narrow[row] = 0
