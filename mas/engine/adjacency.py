"""Each seat's edges, from the list of edges."""

import numba
import numpy as np


@numba.njit(cache=True)
def own_ends(ends: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The ends of the own seats, grouped by seat. Edges are sorted, so a seat's neighbours come in ascending order."""
    places, grouped = offsets[:-1].copy(), np.empty(offsets[-1], np.int32)
    for end in range(len(ends)):
        if ends[end] < len(places):
            grouped[places[ends[end]]] = end
            places[ends[end]] += 1
    return grouped


@numba.njit(cache=True)
def followers(neighbours: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """How many of the next seats each have their predecessor's neighbours shifted by one, as in a lattice or ring."""
    counts = np.zeros(len(offsets) - 1, np.uint8)
    for seat in range(len(counts) - 2, -1, -1):
        degree = offsets[seat + 1] - offsets[seat]
        follows = offsets[seat + 2] - offsets[seat + 1] == degree
        for place in range(offsets[seat], offsets[seat] + degree * follows):
            follows &= neighbours[place + degree] == neighbours[place] + 1
        counts[seat] = min(counts[seat + 1] + 1, 255) * follows
    return counts
