"""What an edge list's first lines show: its separator, and which columns hold the two ends."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

from topologies.readers.source import Source

SPACE = " "
"""As a separator, any run of spaces and tabs."""
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|\.\d+)([eE][-+]?\d+)?")

_END_NAMES = (
    "source|src|from|sender|ego|origin|start|citing|follower|tail|head",
    "target|tgt|trg|dst|dest|destination|to|receiver|recipient|alter|end|sink|cited|followee|head|tail",
)
_ENDS = [re.compile(f"(node|id)?({names})(node|vertex|n)?(id|name|label)?") for names in _END_NAMES]
_NUMBERED = re.compile(r"(node|vertex|id|name|user|person|actor|agent|author|character|protein|gene)(id)?[12ab]")


def fields_of(line: str, separator: str) -> list[str]:
    line = re.sub(r"[ \t]+", " ", line.strip()) if separator == SPACE else line
    return [field.strip() for field in next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))]


def split(line: str, separator: str) -> list[str]:
    """A line's fields, without any empty ones at its end."""
    fields = fields_of(line, separator)
    while fields and not fields[-1]:
        fields.pop()
    return fields


def are_numbers(fields: Sequence[str]) -> bool:
    return len(fields) >= 2 and all(map(NUMBER.fullmatch, fields[:2]))


def find_separator(lines: Sequence[str], source: Source) -> str:
    tables = {separator: [split(line, separator) for line in lines] for separator in ("\t", ";", "|", ",", SPACE)}
    for separator, rows in tables.items():
        if 2 * sum(map(are_numbers, rows)) > len(rows):
            return separator
    # In NetworkX's own edge lists, a line ends with a Python dictionary.
    if all(len(row) > 2 and row[2].startswith("{") for row in tables.pop(SPACE)):
        return SPACE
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
    raise source.error(f"{problem}; set separator to the one that stands between two nodes")


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The commonest number of fields, and of two equally common the later."""
    return Counter(map(len, reversed(rows))).most_common(1)[0][0]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def named_ends(row: Sequence[str]) -> tuple[int, int] | None:
    """The columns of the two ends, if this row is a header that calls them by names such as source and target."""
    names = list(map(_letters, row))
    if "source" in names and "target" in names:
        return names.index("source"), names.index("target")
    firsts, seconds = ([place for place, name in enumerate(names) if end.fullmatch(name)] for end in _ENDS)
    # Further right, names such as start and end are more often times.
    pairs = ((first, second) for first in firsts for second in seconds if first != second)
    return next(
        (pair for pair in pairs if min(pair) <= 1 or names[pair[0]].startswith(("from", "source", "src"))), None
    )


def numbered_ends(row: Sequence[str], others: Sequence[Sequence[str]]) -> tuple[int, int] | None:
    """The same for names such as node1 and node2, unless the nodes below are named like that too."""
    matches = [(place, match[1]) for place, name in enumerate(row) if (match := _NUMBERED.fullmatch(_letters(name)))]
    if len(matches) < 2 or matches[0][1] != matches[1][1]:
        return None
    is_data = any(_NUMBERED.fullmatch(_letters(field)) or field in row for other in others for field in other)
    is_alike = any(re.fullmatch(rf"{matches[0][1]}(\d+|\w)", _letters(field)) for other in others for field in other)
    return None if is_data or is_alike else (matches[0][0], matches[1][0])
