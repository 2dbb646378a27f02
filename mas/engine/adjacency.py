"""Each slot's edges, from the list of edges."""

import numba
import numpy as np


@numba.njit(cache=True)
def own_ends(ends: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The ends of the own slots, grouped by slot. Edges are sorted, so a slot's neighbours come in ascending order."""
    places, grouped = offsets[:-1].copy(), np.empty(offsets[-1], np.int32)
    for end in range(len(ends)):
        if ends[end] < len(places):
            grouped[places[ends[end]]] = end
            places[ends[end]] += 1
    return grouped


@numba.njit(cache=True)
def followers(neighbours: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """How many of the next slots each have their predecessor's neighbours shifted by one, as in a lattice or ring."""
    counts = np.zeros(len(offsets) - 1, np.uint8)
    for slot in range(len(counts) - 2, -1, -1):
        degree = offsets[slot + 1] - offsets[slot]
        follows = offsets[slot + 2] - offsets[slot + 1] == degree
        for place in range(offsets[slot], offsets[slot] + degree * follows):
            follows &= neighbours[place + degree] == neighbours[place] + 1
        counts[slot] = min(counts[slot + 1] + 1, 255) * follows
    return counts
