"""A batch at some round, as named arrays that do not depend on how it was cut into blocks.

A name's prefix says how blocks combine: `sum.` arrays add up, `seat.` arrays have a row for each seat, and
`cohort3.` arrays a row for each seat of that cohort, in the seating's order.
"""

from collections.abc import Sequence

import numpy as np

from mas.engine.exchange import LEADER
from mas.engine.parts import Part
from mas.engine.seating import Seating

Snapshot = dict[str, np.ndarray]


def _rows(prefix: str, seating: Seating, part: Part) -> tuple[np.ndarray, int]:
    """Where a part's rows go, and how many rows there are."""
    if prefix == "seat" or len(seating.cohorts) == 1:
        return part.seats, seating.seats
    cohort = int(prefix.removeprefix("cohort"))
    members = np.flatnonzero(seating.cohort_of == cohort)
    return np.searchsorted(members, part.seats[slice(*part.cohort_starts[cohort : cohort + 2])]), len(members)


def join(pieces: Sequence[Snapshot], seating: Seating, parts: Sequence[Part]) -> Snapshot:
    whole = {}
    for name, first in pieces[0].items():
        prefix = name.partition(".")[0]
        if prefix == "sum":
            whole[name] = sum((piece[name] for piece in pieces[1:]), first)
            continue
        for piece, part in zip(pieces, parts, strict=True):
            rows, count = _rows(prefix, seating, part)
            if name not in whole:
                whole[name] = np.empty((count, *first.shape[1:]), first.dtype)
            whole[name][rows] = piece[name]
    return whole


def share(whole: Snapshot, seating: Seating, part: Part) -> Snapshot:
    """The piece that a part resumes from."""
    piece = {}
    for name, array in whole.items():
        prefix = name.partition(".")[0]
        if prefix != "sum":
            piece[name] = array[_rows(prefix, seating, part)[0]]
        else:
            piece[name] = array if part.index == LEADER else np.zeros_like(array)
    return piece
