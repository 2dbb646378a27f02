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
