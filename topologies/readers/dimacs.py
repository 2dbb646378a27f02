"""DIMACS: a line `p edge NODES EDGES`, and then `e 1 2` for each edge or `a 1 2 WEIGHT` for each arc."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topologies.graph import DIRECTIONS, WEIGHTS, Graph
from topologies.limits import check_size
from topologies.readers.source import Source
from topologies.readers.tables.lines import read_lines

OPTIONS = ("encoding",)
_EDGE = r"^\s*(?:[ea]\s+)?(?P<first>\d{1,18})\s+(?P<second>\d{1,18})(?:\s|$)"


def read(source: Source) -> Graph:
    lines, _ = read_lines(source)
    lines = lines.where(pc.invert(pc.match_substring_regex(lines.texts, r"^\s*(c|n\s)")))
    problem = len(lines.texts) and re.fullmatch(r"\s*p\s+\w+\s+(\d{1,18})\s+(\d{1,18})\s*", lines.texts[0].as_py())
    if not problem:
        raise source.error('does not start with a line such as "p edge 34 78"')
    n, stated, lines = int(problem[1]), int(problem[2]), lines.after(1)
    check_size(n, len(lines.texts))
    ends = pc.extract_regex(lines.texts, _EDGE)
    if wrong := lines.first(ends.is_null()):
        raise source.error(f'"{wrong[0]:.80}" is not an edge', wrong[1])
    pairs = np.stack([side.cast(pa.int64()).to_numpy() for side in ends.flatten()], axis=1)
    if wrong := lines.first(pa.array(((pairs < 1) | (pairs > n)).any(axis=1))):
        raise source.error(f'"{wrong[0]:.80}" names a node that is not from 1 to {n}', wrong[1])
    # Some files count each edge in both directions.
    if len(pairs) < stated != 2 * len(pairs):
        raise source.error(f"is cut short: it states {stated:,} edges, but has {len(pairs):,}")
    notes = [DIRECTIONS, WEIGHTS] * pc.any(pc.starts_with(lines.texts, "a"), min_count=0).as_py()
    return Graph.from_pairs(n, pairs - 1, np.arange(1, n + 1)).noting(*notes)
