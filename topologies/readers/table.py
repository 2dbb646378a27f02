"""The two ends of each edge in an edge list's lines, by Arrow's CSV reader."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from topologies.readers.columns import NUMBER, SPACE, fields_of, split, usual_width
from topologies.readers.layout import Layout
from topologies.readers.lines import Lines
from topologies.readers.source import Source


def _large(text: str) -> Any:
    return pa.scalar(text, pa.large_string())


def _holds(lines: Lines, pattern: str) -> bool:
    return pc.any(pc.match_substring_regex(lines.texts, pattern)).as_py()


def _tidied(lines: Lines, separator: str, source: Source) -> Lines:
    """Arrow's reader knows no runs of spaces, and takes a quote for one only at the very start of a field."""
    if separator == SPACE and _holds(lines, r"\t|  |^ | $"):
        words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines.texts))
        lines = lines._replace(texts=pc.binary_join(words, _large(SPACE)))
    if b'"' in source.content:
        _check_quotes(lines, separator, source)
        if separator != SPACE and _holds(lines, f'(^|[{separator}]) +"'):
            quoted = f'(^|[{separator}]) *("([^"]|"")*")'
            lines = lines._replace(texts=pc.replace_substring_regex(lines.texts, quoted, r"\1\2"))
    return lines


def read_ends(lines: Lines, layout: Layout, source: Source) -> Any:
    """An Arrow array of all the first ends, followed by all the second ends."""
    separator, lines = layout.separator, _tidied(lines, layout.separator, source)
    table, uneven = _parse(lines, layout, has_quotes=b'"' in source.content)
    # Past the usual columns there should be nothing. If there is, each line is looked at by itself.
    extras = [name for name in table.column_names if int(name) not in layout.ends]
    if not source.options.columns and any(pc.any(pc.not_equal(table[name], "")).as_py() for name in extras):
        for text in lines.texts.to_pylist():
            _ends_of(text, lines, layout, source)
    rest, chunks = [_ends_of(text, lines, layout, source) for text in uneven], []
    for side, end in enumerate(layout.ends):
        chunks += [*table[str(end)].chunks, pa.array([ends[side] for ends in rest], pa.string())]
    ends = pc.utf8_trim_whitespace(pa.chunked_array(chunks))
    if pc.min(pc.binary_length(ends)).as_py() == 0:
        has_gap = pc.match_substring_regex(lines.texts, rf'(^|[{separator}])[\s\pZ"]*([{separator}]|$)')
        for text in lines.texts.filter(has_gap).to_pylist():
            _ends_of(text, lines, layout, source)
        raise source.error("has an edge without a node")
    return ends


def _parse(lines: Lines, layout: Layout, has_quotes: bool) -> tuple[Any, list[str]]:
    """The ends and any unexpected columns of the rows with the commonest number of fields, and the other rows."""
    sample = [fields_of(line, layout.separator) for line in lines.texts[:100].to_pylist()]
    names, uneven = list(map(str, range(max(usual_width(sample), max(layout.ends) + 1)))), []

    def keep(row: Any) -> str:
        uneven.append(row.text)
        return "skip"

    whole = pa.LargeListArray.from_arrays([0, len(lines.texts)], lines.texts)
    wanted = {*(names[end] for end in layout.ends), *names[layout.most :]}
    table = csv.read_csv(
        pa.BufferReader(pc.binary_join(whole, _large("\n"))[0].as_buffer()),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        csv.ParseOptions(delimiter=layout.separator, newlines_in_values=has_quotes, invalid_row_handler=keep),
        csv.ConvertOptions(include_columns=list(wanted), column_types=dict.fromkeys(names, pa.string())),
    )
    return table, uneven


def _check_quotes(lines: Lines, separator: str, source: Source) -> None:
    """An unclosed quote would swallow the lines below it. A quoted field may well span lines, though."""
    is_odd = np.asarray(pc.count_substring(lines.texts, '"')) % 2 == 1
    opens = pc.match_substring_regex(lines.texts.filter(is_odd), f'(^|[{separator}]) *"([^"]|"")*$')
    place = -1
    for start in np.flatnonzero(is_odd)[np.asarray(opens, bool)]:
        if start > place:
            later = start + 1 + np.flatnonzero(is_odd[start + 1 : start + 1000])
            if not len(later):
                raise source.error("a quote is opened and never closed", int(lines.numbers[start]))
            place = later[0]


def _ends_of(text: str, lines: Lines, layout: Layout, source: Source) -> list[str]:
    """Of a line with an unusual number of fields."""
    fields = split(text, layout.separator)
    ends = [fields[end] if end < len(fields) else "" for end in layout.ends]
    if not all(ends):
        mend = "; set separator, or set skip if it is a title" if text == lines.texts[0].as_py() else ""
        if mend and not fields[0] and len(fields) > 2:
            mend = "; if the first column numbers the rows, set columns: [2, 3] and header: true; a matrix is not read"
        raise source.error(f'"{text:.80}" does not name two nodes{mend}', lines.number_of(text))
    if len(fields) > layout.most and not source.options.columns:
        # Without a header a weight may be optional. With one, the first field could as well be the row's name.
        extra = fields[2] if len(fields) > 2 else ""
        if not (extra.startswith(("{", "#", "%")) or (NUMBER.fullmatch(extra) and not layout.header)):
            problem = f'"{text:.80}" has {len(fields)} fields, but {layout.most} are expected'
            mend = "quote labels that hold the separator, or set separator or columns"
            raise source.error(f"{problem}; {mend}", lines.number_of(text))
    return ends
