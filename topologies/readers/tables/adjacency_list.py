"""Adjacency lists and tables of nominations: on each row a node, and then its neighbours."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa

from topologies.graph import Graph
from topologies.labels import PLAIN_INTEGER
from topologies.readers.source import Choice
from topologies.readers.tables.fields import MISSING, NUMBER
from topologies.readers.tables.names import are_nominations
from topologies.readers.tables.numbering import graph_of_ends
from topologies.readers.tables.table import Row, Table

MAX_TITLES = 5


def read(table: Table) -> Graph:
    start, options = first_row(table), table.source.options
    if options.skip is None and options.header is None and not is_declared(table) and _may_be_a_title(table, start):
        choices: list[Choice] = [{"skip": table.line(start)}, {"header": False}]
        raise table.source.ambiguous(
            f'"{table.text(start):.80}" could be a title or a node', choices, table.line(start)
        )
    numbered = list(table.rows(start))
    lines, rows = [line for line, _ in numbered], [entries(row) for _, row in numbered]
    if not rows:
        raise table.source.error("has no edges")
    if headless := next((line for line, row in numbered if not row[0]), None):
        raise table.source.error("the row does not start with a node", headless)
    # A node without neighbours is paired with a blank.
    firsts = [row[0] for row in rows for _ in row[1:] or [""]]
    seconds = [entry for row in rows for entry in row[1:] or [""]]
    nodes, neighbours = (pa.chunked_array([side], pa.string()) for side in (firsts, seconds))
    is_padded = "0" not in firsts and any(row.count("0") > 1 for row in rows)
    graph = graph_of_ends(nodes, neighbours, np.ones(len(firsts), bool), table, ["0"] * is_padded)
    if not is_declared(table):
        _check_numbers(rows, lines, table)
    skipped = [f'the heading "{table.text(row).strip():.60}" was skipped' for row in range(start)]
    return graph.noting("each row was read as a node and its neighbours", *skipped)


def entries(row: Row) -> Row:
    """Without blanks, a colon after the node, and the .0 that pandas adds in a column with blanks."""
    node, neighbours = row[0].removesuffix(":"), [entry for entry in row[1:] if entry not in ("", ":")]
    return [node, *map(_without_point, neighbours)] if node.isdecimal() else [node, *neighbours]


def _without_point(entry: str) -> str:
    return entry[:-2] if entry.endswith((".0", ",0")) and entry[:-2].isdecimal() else entry


def _check_numbers(rows: list[Row], lines: list[int], table: Table) -> None:
    """Among numbered nodes, a few other entries are damage, or another column."""
    others = [
        (line, entry)
        for line, row in zip(lines, rows, strict=True)
        for entry in row
        if not PLAIN_INTEGER.fullmatch(entry) and entry not in MISSING
    ]
    if others and 2 * len(others) < sum(map(len, rows)) - len(rows):
        line, entry = others[0]
        raise table.source.error(f'"{entry:.80}" is not a whole number, as the other nodes are', line)


def is_declared(table: Table) -> bool:
    """By its name, or by the comments that NetworkX writes above one."""
    is_stamped = len(table.preamble) == 3 and re.match(r"\S+ GMT ", table.preamble[1])
    return table.source.suffix == "adjlist" or bool(is_stamped)


def first_row(table: Table) -> int:
    """Below a header of nominations, or below any words that stand above numbers."""
    options, head = table.source.options, table.head
    if options.header is not None:
        return int(options.header)
    top = list(islice(head[:-1], MAX_TITLES if options.skip is None else 1))
    for place, row in enumerate(top):
        if are_nominations(row) and not any(row[1] in other for other in head[place + 1 :]):
            return place + 1
    words = next((place for place, row in enumerate(top) if NUMBER.fullmatch(entries(row)[0])), len(top))
    return words if all(NUMBER.fullmatch(entries(row)[0]) for row in head[words:]) else 0


def _may_be_a_title(table: Table, start: int) -> bool:
    first, *rest = map(entries, table.sample(start))
    is_unconnected = set(first).isdisjoint(entry for row in rest for entry in row)
    return start == 0 and is_unconnected and (len(first) == 1 or not NUMBER.fullmatch(first[0]))
