"""What the values in a table's columns show about them."""

import math
from collections.abc import Sequence
from itertools import pairwise

from topologies.readers.tables.fields import DATE, MISSING, NUMBER, as_number
from topologies.readers.tables.table import Row

UNRELATED, RELATED, ALIKE = 0.05, 0.1, 1 / 3
"""Likenesses: below which two columns name different things, and from which they may, or seem to, name the same."""


def column(rows: Sequence[Row], place: int) -> Row:
    return [row[place] if place < len(row) else "" for row in rows]


def sort_of(values: Row) -> str:
    """blank, whole, fraction, date or text."""
    present = set(values) - MISSING
    if not present:
        return "blank"
    if all(map(str.isdecimal, present)):
        return "whole"
    if all(map(NUMBER.fullmatch, present)):
        return "whole" if all(as_number(value).is_integer() for value in present) else "fraction"
    return "date" if all(map(DATE.match, present)) else "text"


def likeness(first: Row, second: Row, is_whole: bool) -> float:
    """From 0 to 1: how much two columns look like samples of one set of nodes.

    Samples of a large set have few values in common, so they are compared by their range and their variety.
    """
    sorts = sort_of(first), sort_of(second)
    if {"blank", "date", "fraction"}.intersection(sorts):
        return 0
    one, other = set(first) - MISSING, set(second) - MISSING
    shared, variety = len(one & other) / len(one | other), min(len(one), len(other)) / max(len(one), len(other))
    if sorts != ("whole", "whole"):
        return min(variety, 10 * shared) if is_whole else variety * (shared > 0)
    lows, highs = (sorted(extreme(map(as_number, side)) for side in (one, other)) for extreme in (min, max))
    return max(shared, variety * (highs[0] - lows[1] + 1) / (highs[1] - lows[0] + 1))


def loops(first: Row, second: Row) -> int:
    return sum(one == other != "" for one, other in zip(first, second, strict=True))


def are_distinct(values: Sequence[object]) -> bool:
    return len(set(values)) == len(values)


def are_ascending(values: Row) -> bool:
    return all(map(NUMBER.fullmatch, values)) and all(low <= high for low, high in pairwise(map(as_number, values)))


def are_times(values: Row) -> bool:
    """Ascending whole numbers that are Unix times, or that go up in steps, as a sensor's do."""
    if not (all(value.isdecimal() and len(value) < 20 for value in values) and are_ascending(values)):
        return False
    times = sorted(set(map(int, values)))
    return len(times) > 2 and (10**9 < times[0] < 2 * 10**9 or math.gcd(*(time - times[0] for time in times)) >= 5)
