"""The part of a seating that one block holds: its own seats, its ghosts, and the edges that touch its own."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mas.engine.buffers import SORTED_DEGREE
from mas.engine.seating import Seating


class Border(NamedTuple):
    """What a part shares with another. Both list the seats in the same order."""

    peer: int
    shown: np.ndarray
    """The own seats that are the peer's ghosts."""
    ghosts: slice


@dataclass(frozen=True, eq=False)
class Part:
    index: int
    count: int
    """Of the parts."""
    all_edges: int
    """In the whole graph."""
    seats: np.ndarray
    """The seating's number for each own seat. They are sorted by cohort, then degree, which makes loops predictable."""
    identity: np.ndarray
    cohort_starts: np.ndarray
    degrees: np.ndarray
    """Of own seats and ghosts."""
    edges: np.ndarray
    edge_numbers: np.ndarray
    borders: tuple[Border, ...]


def cut(seating: Seating, owner_of_agent: np.ndarray | None = None) -> list[Part]:
    """One part for each owner that has a seat. By default, one for all."""
    if owner_of_agent is None:
        return [_part(seating, np.zeros(seating.seats, np.int32), 0, 1)]
    owner = owner_of_agent[seating.agent]
    owner = (np.cumsum(np.bincount(owner) > 0, dtype=np.int32) - 1)[owner]
    count = int(owner.max()) + 1
    return [_part(seating, owner, index, count) for index in range(count)]


def _part(seating: Seating, owner: np.ndarray, index: int, count: int) -> Part:
    is_own = owner == index
    own = np.flatnonzero(is_own).astype(np.int32)
    # Sixteen bits get NumPy's radix sort.
    for key in (np.minimum(seating.degrees, SORTED_DEGREE), seating.cohort_of):
        own = own[np.argsort(key[own].astype(np.int16), kind="stable")]
    edges, edge_numbers = seating.edges, np.arange(len(seating.edges), dtype=np.uint32)
    ghosts, borders = [], []
    local = np.empty(seating.seats, np.int32)
    local[own] = np.arange(len(own), dtype=np.int32)
    if count > 1:
        low_is_own, high_is_own = is_own[edges[:, 0]], is_own[edges[:, 1]]
        crossing = np.concatenate([edges[low_is_own & ~high_is_own], edges[high_is_own & ~low_is_own][:, ::-1]])
        edge_numbers = edge_numbers[low_is_own | high_is_own]
        edges, peers, start = edges.take(edge_numbers, axis=0), owner[crossing[:, 1]], len(own)
        for peer in np.flatnonzero(np.bincount(peers)):
            shown, theirs = (_distinct(ends, seating.seats) for ends in crossing[peers == peer].T)
            local[theirs] = np.arange(start, start + len(theirs))
            borders.append(Border(int(peer), local[shown], slice(start, start + len(theirs))))
            ghosts.append(theirs)
            start += len(theirs)
    starts = np.searchsorted(seating.cohort_of[own], np.arange(len(seating.cohorts) + 1))
    degrees = seating.degrees[np.concatenate([own, *ghosts])]
    identity, all_edges = seating.identity[own], len(seating.edges)
    return Part(index, count, all_edges, own, identity, starts, degrees, local[edges], edge_numbers, tuple(borders))


def _distinct(seats: np.ndarray, limit: int) -> np.ndarray:
    present = np.zeros(limit, bool)
    present[seats] = True
    return np.flatnonzero(present)
