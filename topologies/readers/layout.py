"""Where an edge list's edges begin: below any title and header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from topologies.readers.columns import (
    NUMBER,
    are_numbers,
    find_separator,
    named_ends,
    numbered_ends,
    split,
    usual_width,
)
from topologies.readers.source import Source

MAX_TITLE_LINES = 20
MAX_GUESSED_TITLES = 5
"""Without a header below them, more lines than this are more likely edges with another separator."""
_ARROWS = {"-", "--", "->", "-->", "<-", "<->", "=>", "→"}
_LOOK_MISSING = {"na", "n/a", "nan", "null", "none"}


class Layout(NamedTuple):
    separator: str
    titles: int
    """How many lines stand above the header or the edges."""
    header: list[str] | None
    ends: tuple[int, int]
    width: int
    is_doubtful: bool
    """Whether the first edge could as well be a header, unless its nodes occur again."""

    @property
    def most(self) -> int:
        """The fields that a row is expected to have."""
        return len(self.header) if self.header else self.width

    @property
    def start(self) -> int:
        return self.titles + (self.header is not None)


def find_layout(lines: Sequence[str], numbers: Sequence[int], source: Source) -> Layout:
    """From the first lines that are neither blank nor comments, and their numbers in the file."""
    options = source.options
    separator = options.separator or find_separator(lines, source)
    rows = [split(line, separator) for line in lines]
    titles, ends = _known_header(rows, source)
    if ends is None and options.skip is None:
        while titles < min(MAX_TITLE_LINES, len(rows) - 1) and _is_title(rows[titles], rows[titles + 1 :]):
            titles += 1
        if titles > MAX_GUESSED_TITLES or (titles and len(rows[titles]) < 2):
            problem = f'"{lines[0]:.80}" does not name two nodes'
            raise source.error(f"{problem}; set separator, or set skip if it is a title", numbers[0])
    first, rest = rows[titles], rows[titles + 1 :]
    has_header = options.header
    if has_header is None:
        has_header = ends is not None or _is_header(first, rest)
    if ends is None and options.columns:
        if not all(column.isdecimal() and int(column) > 0 for column in options.columns):
            raise source.error(f"has no columns {' and '.join(options.columns)}, but {first}", numbers[titles])
        ends = int(options.columns[0]) - 1, int(options.columns[1]) - 1
    elif ends is None and len(first) > 2 and first[1] in _ARROWS:
        ends = 0, 2
    elif ends is None and has_header and len(first) > 2 and first[0].casefold() in ("", "id", "index"):
        problem = f"it is unclear which of the columns {first} hold the nodes; set columns, as in columns: [2, 3]"
        raise source.error(problem, numbers[titles])
    if has_header and options.header is None and len(rest) > 2 and _is_header(rest[0], rest[1:]):
        problem = f'"{lines[titles + 1]:.80}" could be a second header or an edge'
        raise source.error(f"{problem}; set header: true to keep it, or skip to drop the first", numbers[titles + 1])
    is_doubtful = options.header is None and not has_header and bool(rest) and not _resembles(first, rest)
    width = usual_width(rest if has_header and rest else rows[titles:])
    return Layout(separator, titles, first if has_header else None, ends or (0, 1), width, is_doubtful)


def _known_header(rows: Sequence[list[str]], source: Source) -> tuple[int, tuple[int, int] | None]:
    """The place of a row that names the two ends, and their columns."""
    options = source.options
    for place, row in enumerate(rows[: MAX_TITLE_LINES if options.skip is None else 1]):
        if options.header is False or (are_numbers(row) and place + 1 < len(rows) and are_numbers(rows[place + 1])):
            break
        if options.columns:
            names, (first, second) = [name.casefold() for name in row], map(str.casefold, options.columns)
            if first in names and second in names and not first.isdecimal():
                return place, (names.index(first), names.index(second))
        elif ends := named_ends(row) or numbered_ends(row, rows[place + 1 :]):
            # Below a header, a title's words could not pass for one.
            below = named_ends(rows[place + 1]) if place + 1 < len(rows) else None
            if len(row) <= usual_width(rows) or not (below or _is_sentence(row, rows[place + 1 :])):
                return place, ends
        elif len(row) >= 2 and _recurs(row, rows[place + 1 :]):
            break
    return 0, None


def _is_sentence(row: list[str], rest: Sequence[list[str]]) -> bool:
    """As in "Flights from Paris to Rome", where spaces separate."""
    return bool(rest) and max(named_ends(row) or (0,)) >= max(map(len, rest))


def _recurs(row: list[str], rest: Sequence[list[str]]) -> bool:
    return not {*row[:2]}.isdisjoint(field for other in rest for field in other[:2] if field)


def _is_title(row: list[str], rest: Sequence[list[str]]) -> bool:
    if not row or row[0].casefold().startswith("sep="):
        return True
    if NUMBER.fullmatch(row[0]) and (len(row) == 1 or are_numbers(row)):
        return False
    if _recurs(row, rest):
        return False
    is_wordy = len(row) > usual_width(rest) and not NUMBER.fullmatch(row[2] if len(row) > 2 else "")
    return len(row) == 1 or (is_wordy and not row[-1].endswith("}")) or row[0].endswith(":")


def _is_header(row: list[str], rest: Sequence[list[str]]) -> bool:
    """Whether words stand above columns of numbers."""
    if not rest or _recurs(row, rest) or any(map(NUMBER.fullmatch, row)) or _LOOK_MISSING & {*map(str.casefold, row)}:
        return False
    numeric = [
        all(len(other) > place and NUMBER.fullmatch(other[place]) for other in rest) for place in range(len(row))
    ]
    return any(numeric)


def _resembles(row: list[str], rest: Sequence[list[str]]) -> bool:
    """Whether the row is plainly an edge: it has numbers, or labels of the same pattern as those below."""

    def pattern(label: str) -> str:
        return "letter" if len(label) == 1 and label.isalpha() else re.sub(r"\d+", "0", label)

    patterns = {pattern(label) for other in rest for label in other[:2]}
    if all(map(are_numbers, rest)) and len(rest) > 10:
        return are_numbers(row)
    return any(map(NUMBER.fullmatch, row)) or any(pattern(label) in patterns for label in row[:2])
