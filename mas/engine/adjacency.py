"""Each slot's edges, from the list of edges, by a counting sort."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from mas.compiler import compile_kernel
from mas.engine.memory import Ints, Longs


@dataclass
class _Sort:
    ends: Ints
    places: Longs
    grouped: Ints


def _group_ends(sort: _Sort, ends: int, slots: int, _: int) -> None:
    for end in range(ends):
        slot = sort.ends[end]
        if slot < slots:
            sort.grouped[sort.places[slot]] = end
            sort.places[slot] += 1


@cache
def compile_adjacency() -> Any:
    return compile_kernel(_group_ends, _Sort)


def own_ends(ends: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The ends of the own slots, grouped by slot. Edges are sorted, so a slot's neighbours come in ascending order."""
    sort = _Sort(ends, offsets[:-1].copy(), np.empty(offsets[-1], np.int32))
    compile_adjacency()(sort)(len(ends), len(sort.places), 0)
    return sort.grouped


def neighbours_of(ends: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    grouped = own_ends(ends, offsets)
    return ends[np.bitwise_xor(grouped, 1, out=grouped)]
