"""The two ends of each edge in an edge list's lines, by Arrow's CSV reader."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from topologies.readers.columns import NUMBER, SPACE, split
from topologies.readers.layout import Layout
from topologies.readers.source import Source


class Lines(NamedTuple):
    texts: Any
    """An Arrow array."""
    numbers: np.ndarray
    """In the file, from 1."""

    def where(self, marks: Any) -> "Lines":
        marks = np.asarray(marks)
        return self if marks.all() else Lines(self.texts.filter(marks), self.numbers[marks])

    def after(self, count: int) -> "Lines":
        return Lines(self.texts[count:], self.numbers[count:])

    def number_of(self, text: str) -> int:
        return int(self.numbers[pc.index(pc.starts_with(self.texts, text.partition("\n")[0]), True).as_py()])

    def first(self, marks: Any) -> tuple[str, int] | None:
        """The first marked line, and its number."""
        place = pc.index(marks, True).as_py()
        return None if place < 0 else (self.texts[place].as_py(), int(self.numbers[place]))


def _large(text: str) -> Any:
    return pa.scalar(text, pa.large_string())


def _joined(texts: Any) -> bytes:
    whole = pa.LargeListArray.from_arrays([0, len(texts)], texts)
    return pc.binary_join(whole, _large("\n"))[0].as_buffer().to_pybytes() + b"\n"


def read_ends(lines: Lines, layout: Layout, source: Source) -> Any:
    """An Arrow array of all the first ends, followed by all the second ends."""
    content, separator = _joined(lines.texts), layout.separator
    if separator == SPACE and any(gap in content for gap in (b"\t", b"  ", b" \n", b"\n ")) | content.startswith(b" "):
        words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines.texts))
        lines = lines._replace(texts=pc.binary_join(words, _large(SPACE)))
        content = _joined(lines.texts)
    if b'"' in content:
        _check_quotes(lines, separator, source)
    if b' "' in content and separator != SPACE:
        # Arrow takes a quote for one only at the very start of a field.
        quoted = f'(^|[{separator}]) *("([^"]|"")*")'
        lines = lines._replace(texts=pc.replace_substring_regex(lines.texts, quoted, r"\1\2"))
        content = _joined(lines.texts)
    width = max(len(split(lines.texts[0].as_py(), separator)), layout.width, max(layout.ends) + 1)
    width = max(width, lines.texts[0].as_py().count(separator) + 1) if b'"' not in content else width
    names, uneven = list(map(str, range(width))), []

    def keep(row: Any) -> str:
        uneven.append(row.text)
        return "skip"

    most = len(layout.header) if layout.header else layout.width
    wanted = [names[end] for end in layout.ends]
    table = csv.read_csv(
        pa.BufferReader(content),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in content, invalid_row_handler=keep),
        csv.ConvertOptions(include_columns=[*{*wanted, *names[most:]}], column_types=dict.fromkeys(names, pa.string())),
    )
    # The columns past the usual ones should be empty. If not, each such line is looked at by itself.
    if any(pc.any(pc.not_equal(table[name], "")).as_py() for name in names[most:] if name not in wanted):
        for text in lines.texts.to_pylist():
            _ends_of(text, lines, layout, source)
    rest = [_ends_of(text, lines, layout, source) for text in uneven]
    columns = [
        [*table[name].chunks, pa.array([ends[side] for ends in rest], pa.string())] for side, name in enumerate(wanted)
    ]
    ends = pc.utf8_trim_whitespace(pa.chunked_array([*columns[0], *columns[1]]))
    if pc.min(pc.binary_length(ends)).as_py() == 0:
        for text in lines.texts.to_pylist():
            _ends_of(text, lines, layout, source)
    return ends


def _check_quotes(lines: Lines, separator: str, source: Source) -> None:
    """An unclosed quote would swallow the lines below it. A quoted field may well span lines, though."""
    opens = pc.match_substring_regex(lines.texts, f'(^|[{separator}]) *"([^"]|"")*$')
    is_odd = np.asarray(pc.count_substring(lines.texts, '"')) % 2 == 1
    place = -1
    for start in np.flatnonzero(np.asarray(opens) & is_odd):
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
        mend = "; if it is a title, set skip" if text == lines.texts[0].as_py() else ""
        raise source.error(f'"{text:.80}" does not name two nodes{mend}', lines.number_of(text))
    most = len(layout.header) if layout.header else layout.width
    extra = fields[2] if len(fields) > most else None
    is_value = extra and (NUMBER.fullmatch(extra) or extra.startswith(("{", "#", "%")))
    if extra is not None and (not is_value or (layout.header and NUMBER.fullmatch(extra) and most > 2)):
        problem = f'"{text:.80}" has {len(fields)} fields, but the others have {most}'
        raise source.error(f"{problem}; quote labels that hold the separator, or set separator", lines.number_of(text))
    return ends
