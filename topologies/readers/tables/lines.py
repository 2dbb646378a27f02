"""A table's lines, each with its number in the file."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from topologies.readers.source import Source


class Lines(NamedTuple):
    texts: Any
    """An Arrow array."""
    numbers: np.ndarray
    """In the file, from 1."""

    def where(self, marks: Any) -> "Lines":
        marks = np.asarray(marks, bool)
        if marks[:-1].all():  # Usually only the last line is empty, and a slice copies nothing.
            return Lines(self.texts[: marks.sum()], self.numbers[: marks.sum()])
        return Lines(self.texts.filter(marks), self.numbers[marks])

    def after(self, count: int) -> "Lines":
        return Lines(self.texts[count:], self.numbers[count:])

    def number_of(self, text: str) -> int:
        return int(self.numbers[pc.index(self.texts, text.partition("\n")[0]).as_py()])

    def first(self, marks: Any) -> tuple[str, int] | None:
        """The first marked line, and its number."""
        place = pc.index(marks, True).as_py()
        return None if place < 0 else (self.texts[place].as_py(), int(self.numbers[place]))


def read_lines(source: Source) -> tuple[Lines, Lines]:
    """Those that say something, and the comments."""
    texts = pc.split_pattern(pa.array([source.text()], pa.large_string()), "\n").flatten()
    lines = Lines(texts, np.arange(1, len(texts) + 1, dtype=np.int32)).after(source.options.skip or 0)
    if b"\0" in source.content and (binary := lines.first(pc.match_substring(lines.texts, "\0"))):
        raise source.error("is not text, or its encoding needs to be set, for example to utf-16", binary[1])
    # A spreadsheet saves an empty row as its separators.
    starts = pc.ascii_ltrim(lines.texts, ' \t\f\v,;|"\x1a')
    is_comment = np.zeros(len(starts), bool)
    for mark in ("#", "%", "//") if source.options.comments is not False else ():
        if mark[0].encode() in source.content:
            is_comment |= np.asarray(pc.starts_with(starts, mark))
    return lines.where((np.asarray(pc.binary_length(starts)) > 0) & ~is_comment), lines.where(is_comment)
