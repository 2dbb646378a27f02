"""Edge lists: SNAP, KONECT, CSV and TSV."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topologies.graph import DIRECTIONS, Graph
from topologies.limits import check_size
from topologies.readers.columns import are_numbers, named_ends, split
from topologies.readers.layout import Layout, find_layout
from topologies.readers.lines import Lines, read_lines
from topologies.readers.numbering import look_alikes, number_ends
from topologies.readers.source import Source
from topologies.readers.table import read_ends

OPTIONS = ("encoding", "separator", "header", "skip", "comments", "columns")
SAMPLE = 300
"""The lines from which the layout is judged."""
_SHEET_ERROR = r"^#(N/A|[A-Z/0]+[!?])"
_PLAIN_COMMENT = r"^\s*([#%]|//)($|[\s#%=*!/-])"


def read(source: Source) -> Graph:
    lines, comments = read_lines(source)
    if not len(lines.texts):
        _check_comments(comments, None, source)
        raise source.error("has no edges")
    sample = lines.texts[:SAMPLE].to_pylist()
    layout = find_layout(sample, lines.numbers[:SAMPLE].tolist(), source)
    body, heading = lines.after(layout.start), "\n".join(comments.texts[:5].to_pylist())
    if layout.header:
        # Files that were joined end to end repeat it.
        body = body.where(pc.not_equal(body.texts, sample[layout.titles]))
    if not len(body.texts):
        _check_comments(comments, layout, source)
        raise source.error("has no edges")
    check_size(0, len(body.texts))
    if all(are_numbers(split(re.sub(r"\s#.*", "", line), layout.separator)) for line in sample[layout.start :]):
        if b" #" in source.content:
            body = body._replace(texts=pc.replace_substring_regex(body.texts, r"\s+#.*", ""))
        comments = comments.where(pc.match_substring_regex(comments.texts, _SHEET_ERROR))
    _check_comments(comments, layout, source)
    ends, notes = read_ends(body, layout, source), _notes(sample, layout, heading)
    if re.match(r"%\s*bip\b", heading):
        sides = pa.array(["left", "right"]).take(np.repeat([0, 1], len(ends) // 2))
        ends = pc.binary_join_element_wise(sides, ends, " ")
        notes.append("the two columns of this bipartite network were kept apart, as left and right")
    names, numbers = number_ends(ends)
    pairs = numbers.reshape(2, -1).T
    _check_first_line(body, layout, names, pairs, source)
    return Graph.from_pairs(len(names), pairs, names).noting(*notes, *look_alikes(names, pairs, source))


def _check_comments(comments: Lines, layout: Layout | None, source: Source) -> None:
    """Among text labels, a line such as `#metoo,#vote` may be an edge."""
    if source.options.comments:
        return
    unclear = comments.where(pc.invert(pc.match_substring_regex(comments.texts, _PLAIN_COMMENT)))
    for text, number in zip(unclear.texts[:SAMPLE].to_pylist(), unclear.numbers.tolist(), strict=False):
        fields = split(text, layout.separator) if layout else []
        if layout is None or (len(fields) == layout.width and not named_ends(fields)):
            raise source.error(f'"{text:.80}" could be a comment or an edge; set comments to true or false', number)


def _notes(sample: list[str], layout: Layout, heading: str) -> list[str]:
    notes = [f'the title "{line.strip():.60}" was skipped' for line in sample[: layout.titles]]
    if layout.header:
        notes.append(f"the header was skipped: {', '.join(layout.header):.60}")
    if re.search(r"(?i)\b(directed|asym)\b", heading):
        notes.append(DIRECTIONS)
    if layout.width > 2:
        notes.append("weights and other further columns were ignored")
    return notes


def _check_first_line(body: Lines, layout: Layout, names: np.ndarray, pairs: np.ndarray, source: Source) -> None:
    """Refuses what only the whole file can show to be no edge."""
    text, number = body.texts[0].as_py(), int(body.numbers[0])
    fields = split(text, layout.separator)
    if names.dtype == object and (broken := next((name for name in names if "\n" in name), None)):
        line = body.first(pc.ends_with(body.texts, broken.partition("\n")[0]))
        raise source.error("a quote is opened and not closed on its line", line and line[1])
    if source.options.header is not None:
        return
    if layout.is_doubtful:
        words = [label for label in fields[:2] if not label.isdecimal()]
        if np.isin(pairs, np.flatnonzero(np.isin(names, words))).sum() == len(words):
            raise source.error(f'"{text:.80}" could be a header or an edge; set header to true or false', number)
    if not layout.header and len(pairs) > 10 and fields[-1] == str(len(pairs) - 1) and fields[0] == str(len(names)):
        raise source.error(f'"{text:.80}" could be the sizes or an edge; set header to true or false', number)
    if layout.width >= len(pairs) >= 3 and not source.options.columns:
        cells = {cell for line in body.texts[:SAMPLE].to_pylist() for cell in split(line, layout.separator)[1:]}
        if layout.width <= len(pairs) + 1 and cells <= {"0", "1", "0.0", "1.0"}:
            raise source.error("looks like an adjacency matrix; save it as an edge list, or set columns if it is one")
