"""The part of a seating that one block holds: its own seats, its ghosts, and the edges that touch its own."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mas.engine.buffers import SORTED_DEGREE
from mas.engine.seating import Seating
from topologies.codes import distinct
from topologies.partition import partition


class Border(NamedTuple):
    """What a part shares with another. Both list the seats in the same order."""

    peer: int
    shown: np.ndarray | slice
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


def shard(seating: Seating, count: int) -> list[Part]:
    """At most `count` parts with even work."""
    return cut(seating, partition(seating.graph, count, *seating.costs))


def cut(seating: Seating, owner_of_agent: np.ndarray | None = None) -> list[Part]:
    """One part for each owner that has a seat. By default, one for all."""
    local = np.empty(seating.seats, np.int32)
    if owner_of_agent is not None:
        owner = owner_of_agent[seating.agent]
        places = np.cumsum(np.bincount(owner) > 0) - 1
        if (count := int(places[-1]) + 1) > 1:
            owner = places.astype(np.min_scalar_type(-count))[owner]
            ends = owner[seating.edges[:, 0]], owner[seating.edges[:, 1]]
            owns = [_in_order(seating, np.flatnonzero(owner == index).astype(np.int32)) for index in range(count)]
            return [_piece(seating, owner, ends, index, owns, local) for index in range(count)]
    own = _in_order(seating, np.arange(seating.seats, dtype=np.int32))
    local[own] = np.arange(len(own), dtype=np.int32)
    edge_numbers = np.arange(len(seating.edges), dtype=np.uint32)
    return [_part(seating, 0, 1, own, own, local[seating.edges], edge_numbers, [])]


def _in_order(seating: Seating, own: np.ndarray) -> np.ndarray:
    for by_seat, most in ((seating.degrees, SORTED_DEGREE), (seating.cohort_of, len(seating.cohorts))):
        key = np.minimum(by_seat[own], most)
        if (key[1:] < key[:-1]).any():
            own = own[np.argsort(key.astype(np.int16), kind="stable")]  # Sixteen bits get NumPy's radix sort.
    return own


def _most_or_all(seats: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Showing all of a part's seats as they lie is quicker than picking out a third of them in every round."""
    seats = distinct(seats)
    return own if 3 * len(seats) > len(own) else seats


def _piece(
    seating: Seating,
    owner: np.ndarray,
    ends: tuple[np.ndarray, np.ndarray],
    index: int,
    owns: list[np.ndarray],
    local: np.ndarray,
) -> Part:
    """`ends` has the owners of the edges' low and high ends, and `owns` each part's seats."""
    own = owns[index]
    local[own] = np.arange(len(own), dtype=np.int32)
    low_is_own, high_is_own = ends[0] == index, ends[1] == index
    outward = [np.flatnonzero(low_is_own > high_is_own), np.flatnonzero(high_is_own > low_is_own)]
    crossing = np.concatenate([seating.edges.take(outward[0], axis=0), seating.edges.take(outward[1], axis=0)[:, ::-1]])
    peers, held, borders, start = owner[crossing[:, 1]], [own], [], len(own)
    for peer in np.flatnonzero(np.bincount(peers)):
        shown, theirs = map(_most_or_all, crossing[peers == peer].T, (own, owns[peer]))
        local[theirs] = np.arange(start, start + len(theirs))
        borders.append(
            Border(int(peer), slice(len(own)) if shown is own else local[shown], slice(start, start + len(theirs)))
        )
        held.append(theirs)
        start += len(theirs)
    numbers = np.flatnonzero(low_is_own | high_is_own).astype(np.uint32)
    edges = local[seating.edges.take(numbers, axis=0)]
    return _part(seating, index, len(owns), own, np.concatenate(held), edges, numbers, borders)


def _part(
    seating: Seating,
    index: int,
    count: int,
    own: np.ndarray,
    held: np.ndarray,
    edges: np.ndarray,
    edge_numbers: np.ndarray,
    borders: list[Border],
) -> Part:
    starts = np.searchsorted(seating.cohort_of[own], np.arange(len(seating.cohorts) + 1, dtype=np.int16))
    # Where each agent is one seat, one array serves twice, also on its way to the actor.
    identity = own if seating.is_plain else seating.identity[own]
    degrees, all_edges = seating.degrees[held], len(seating.edges)
    return Part(index, count, all_edges, own, identity, starts, degrees, edges, edge_numbers, tuple(borders))
