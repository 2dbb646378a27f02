"""Where an edge list's edges begin: below any title and header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from topologies.readers.source import Source
from topologies.readers.tables.fields import DATE, NUMBER, are_counting, are_numbers, usual_width
from topologies.readers.tables.names import meaning, named_ends, numbered_ends
from topologies.readers.tables.table import Table

MAX_TITLE_LINES = 20
MAX_GUESSED_TITLES = 5
"""Without a header below them, more lines than this are more likely edges with another separator."""
_ARROWS = {"-", "--", "->", "-->", "<-", "<->", "=>", "→"}
_LOOK_MISSING = {"na", "n/a", "nan", "null", "none"}


class Heading(NamedTuple):
    titles: int
    """How many lines stand above the header or the edges."""
    header: list[str] | None
    names: list[str] | None
    """Of the columns: the header, or a comment that could be one."""
    ends: tuple[int, int] | None
    """The columns that the user or the header gives as the ends."""
    width: int
    is_doubtful: bool
    """Whether the first edge could as well be a header, unless its nodes occur again."""
    is_konect: bool
    pair: tuple[int, int] = (0, 1)
    """The columns that are read as the ends."""

    @property
    def most(self) -> int:
        """The fields that a row is expected to have."""
        return len(self.header) if self.header else self.width

    @property
    def start(self) -> int:
        return self.titles + (self.header is not None)

    @property
    def others(self) -> list[int]:
        return [place for place in range(self.most) if place not in self.pair]

    def name(self, place: int) -> str:
        """As a key would give the column."""
        return (self.header[place] if self.header and place < len(self.header) else "") or str(place + 1)

    def meaning(self, place: int) -> str | None:
        return meaning(self.names[place]) if self.names and place < len(self.names) else None


def is_konect(table: Table) -> bool:
    """KONECT's first line declares an edge list."""
    return bool(table.preamble and re.match(r"%\s*(a?sym|bip)\b", table.preamble[0]))


def find_heading(table: Table) -> Heading:
    source, options, rows = table.source, table.source.options, table.head
    titles, ends = _known_header(rows, source)
    if ends is None and options.skip is None:
        titles = _count_titles(table)
    first, rest = rows[titles], rows[titles + 1 :]
    has_header = options.header
    if has_header is None:
        has_header = ends is not None or _is_header(first, rest)
    if (
        has_header
        and len(rest) > 1
        and all(len(row) == len(first) + 1 for row in rest)
        and are_counting([row[0] for row in rest])
    ):
        # R gives the column of row numbers no name.
        first, ends = ["", *first], ends and (ends[0] + 1, ends[1] + 1)
    if ends is None and options.columns:
        if not all(column.isdecimal() and 0 < int(column) <= max(map(len, rows)) for column in options.columns):
            raise source.error(f"has no columns {' and '.join(options.columns)}, but {first}", table.line(titles))
        ends = int(options.columns[0]) - 1, int(options.columns[1]) - 1
    elif ends is None and len(first) > 2 and first[1] in _ARROWS:
        ends = 0, 2
    if ends and ends[0] == ends[1]:
        raise source.error("needs two different columns for the ends of its edges")
    if has_header and options.header is None and len(rest) > 2 and rest[0][0] and _is_header(rest[0], rest[1:]):
        problem = f'"{table.text(titles + 1):.80}" could be a second header or an edge'
        raise source.ambiguous(problem, [{"skip": table.line(titles)}, {"header": True}], table.line(titles + 1))
    is_doubtful = options.header is None and not has_header and bool(rest) and not _resembles(first, rest)
    width = usual_width(rest if has_header and rest else rows[titles:])
    header = first if has_header else None
    return Heading(titles, header, header or table.commented_header(width), ends, width, is_doubtful, is_konect(table))


def _count_titles(table: Table) -> int:
    rows, titles = table.head, 0
    while titles < min(MAX_TITLE_LINES, len(rows) - 1) and _is_title(rows[titles], rows[titles + 1 :]):
        titles += 1
    if titles > MAX_GUESSED_TITLES or (titles and len(rows[titles]) < 2):
        problem = f'"{table.text(0):.80}" does not name two nodes'
        raise table.source.error(f"{problem}; set separator, or set skip if it is a title", table.line(0))
    return titles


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
    if len(row) > 2 and not row[0]:
        return False
    if not row or row[0].casefold().startswith("sep="):
        return True
    if NUMBER.fullmatch(row[0]) and (len(row) == 1 or are_numbers(row)):
        return False
    if _recurs(row, rest):
        return False
    is_wordy = len(row) > usual_width(rest) and not NUMBER.fullmatch(row[2] if len(row) > 2 else "")
    return len(row) == 1 or (is_wordy and not row[-1].endswith("}")) or row[0].endswith(":")


def _is_header(row: list[str], rest: Sequence[list[str]]) -> bool:
    """Whether words stand above columns of numbers or dates, or a blank above the rows' numbers."""
    if len(row) > 2 and not row[0] and rest and all(other[0] for other in rest):
        return are_counting(row[1:]) or not any(map(NUMBER.fullmatch, row))
    if not rest or _recurs(row, rest) or any(map(NUMBER.fullmatch, row)) or _LOOK_MISSING & {*map(str.casefold, row)}:
        return False
    numeric = [
        all(len(other) > place and (NUMBER.fullmatch(other[place]) or DATE.match(other[place])) for other in rest)
        for place in range(len(row))
    ]
    return any(numeric)


def _resembles(row: list[str], rest: Sequence[list[str]]) -> bool:
    """Whether the row is plainly an edge: it has numbers, or labels of the same pattern as those below."""

    def pattern(label: str) -> str:
        return "letter" if len(label) == 1 and label.isalpha() else re.sub(r"\d+", "0", label)

    patterns = {pattern(label) for other in rest for label in other[:2]}
    if all(map(are_numbers, rest)) and len(rest) > 10:
        return are_numbers(row)
    if are_counting(row) and not any(map(NUMBER.fullmatch, rest[0][:2])):
        return False  # pandas numbers the columns that have no names.
    return any(map(NUMBER.fullmatch, row)) or any(pattern(label) in patterns for label in row[:2])
