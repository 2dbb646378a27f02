"""A table's separator, its lines' fields, and the values in them."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from topologies.readers.source import Source

SPACE = " "
"""As a separator, any run of spaces and tabs."""
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")
DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(T|\s|$)|\d\d?:\d\d(:|\s|$)")
MISSING = frozenset(("", "NA", "N/A", "#N/A", "<NA>", "n/a", "na", "NaN", "nan", "NULL", "null", "None", ".", "-", "?"))
NO_TIE, TIE = ("false", "no"), ("true", "yes", "x")


def fields_of(line: str, separator: str) -> list[str]:
    if separator == SPACE:
        line = line.strip()
        line = re.sub(r"[ \t]+", " ", line) if "\t" in line or "  " in line else line
    if '"' not in line:
        return list(map(str.strip, line.split(separator)))
    try:
        return list(map(str.strip, next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
    except csv.Error:  # A field too long to be a label.
        return [line]


def split(line: str, separator: str) -> list[str]:
    """A line's fields, without any empty ones at its end."""
    fields = fields_of(line, separator)
    while fields and not fields[-1]:
        fields.pop()
    return fields


def are_numbers(fields: Sequence[str]) -> bool:
    return len(fields) >= 2 and all(map(NUMBER.fullmatch, fields[:2]))


def as_number(text: str) -> float:
    return float(text.replace(",", "."))


@lru_cache(4096)
def cell_value(text: str) -> float | None:
    """What a matrix's cell holds. 0 stands for no tie, and None for text that is no value."""
    if NUMBER.fullmatch(text):
        return as_number(text)
    return 0 if text in MISSING or text.casefold() in NO_TIE else 1 if text.casefold() in TIE else None


def are_counting(fields: Sequence[str]) -> bool:
    """Whether they are 0, 1, 2 and so on, or 1, 2, 3."""
    return any(list(fields) == list(map(str, range(first, first + len(fields)))) for first in (0, 1))


def find_separator(lines: Sequence[str], source: Source) -> str:
    tables = {separator: [split(line, separator) for line in lines] for separator in ("\t", ";", "|", ",", SPACE)}
    for separator, rows in tables.items():
        if 2 * sum(map(are_numbers, rows)) > len(rows):
            is_mixed = any(len(row) == 1 and are_numbers(words) for row, words in zip(rows, tables[SPACE], strict=True))
            return SPACE if separator == "\t" and is_mixed else separator
    # In NetworkX's own edge lists, a line ends with a Python dictionary.
    if all(len(row) > 2 and row[2].startswith("{") for row in tables.pop(SPACE)):
        return SPACE
    if all(re.fullmatch(r"[^\t{]*[^\t{,;|] \{.*\}", line) for line in lines):
        raise source.error("has spaces both within its labels and between them; save it with another delimiter")
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    splitting = {separator: sum(separator in line for line in unquoted) for separator in tables}
    splitting["\t"] = sum(len(row) >= 2 for row in tables["\t"])  # A tab may also just indent a line, or trail it.
    most = max(splitting.values())
    if 2 * most < len(lines):
        return SPACE
    fitting = [key for key, count in splitting.items() if count == most]
    if len(fitting) > 1 and not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines):
        fitting = [key for key in fitting if key != ","]  # Decimal commas.
    if len(fitting) == 1 or fitting[0] == "\t":
        return fitting[0]
    problem = f'could be split at "{fitting[0]}" or at "{fitting[1]}"'
    raise source.ambiguous(problem, [{"separator": separator} for separator in fitting])


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of fields, and of two equally common the later."""
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]
