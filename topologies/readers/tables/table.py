"""A text file as rows of fields, before anything is known of what they mean."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from topologies.readers.source import Source
from topologies.readers.tables.fields import find_separator, split
from topologies.readers.tables.lines import Lines, read_lines

HEAD, SAMPLE = 300, 5000
"""The rows from which the top of a table is judged, and those from which its columns are."""
SAMPLE_CHARACTERS = 500_000

Row = list[str]


@dataclass(frozen=True)
class Table:
    source: Source
    lines: Lines
    """Without blank ones and comments."""
    comments: Lines
    separator: str

    @classmethod
    def of(cls, source: Source) -> "Table":
        lines, comments = read_lines(source)
        if not len(lines.texts):
            raise source.ambiguous("has no edges", [{"comments": False}] * bool(len(comments.texts)))
        head = lines.texts[: _affordable(lines, HEAD)].to_pylist()
        return cls(source, lines, comments, source.options.separator or find_separator(head, source))

    def __len__(self) -> int:
        return len(self.lines.texts)

    @cached_property
    def head(self) -> list[Row]:
        return [split(text, self.separator) for text in self.lines.texts[: _affordable(self.lines, HEAD)].to_pylist()]

    @cached_property
    def _sample(self) -> list[Row]:
        rest = np.linspace(len(self.head), len(self) - 1, _affordable(self.lines, SAMPLE), dtype=np.int64)
        texts = self.lines.texts.take(np.unique(rest)).to_pylist() if len(self) > len(self.head) else []
        return self.head + [split(text, self.separator) for text in texts]

    def sample(self, start: int) -> list[Row]:
        """The head from `start` on, and rows from all over the rest, in order."""
        return self._sample[start:]

    @property
    def is_sampled_whole(self) -> bool:
        return len(self._sample) == len(self)

    def rows(self, start: int) -> Iterator[tuple[int, Row]]:
        """Each with its line's number. A quoted field may span lines."""
        lines = self.lines.after(start)
        numbered = zip(lines.numbers.tolist(), (text.as_py() for text in lines.texts), strict=True)
        for number, text in numbered:
            if text.count('"') % 2 and re.search(f'(^|[{self.separator}]) *"([^"]|"")*$', text):
                rest = []
                for _, further in numbered:
                    rest.append(further)
                    if further.count('"') % 2:
                        break
                else:
                    raise self.source.error("a quote is opened and never closed", number)
                text = "\n".join([text, *rest])
            yield number, split(text, self.separator)

    def text(self, row: int) -> str:
        return self.lines.texts[row].as_py()

    def line(self, row: int) -> int:
        return int(self.lines.numbers[row])

    @cached_property
    def preamble(self) -> list[str]:
        """The comments above the first row."""
        return self.comments.texts[: min(np.searchsorted(self.comments.numbers, self.line(0)), HEAD)].to_pylist()

    def commented_header(self, width: int) -> Row | None:
        """The comment just above the rows, if it has a word for each column."""
        names = split(self.preamble[-1].lstrip("#%/ \t"), self.separator) if self.preamble else []
        return names if len(names) == width else None

    def skipped(self, titles: int) -> list[str]:
        return [f'the title "{self.text(row).strip():.60}" was skipped' for row in range(titles)]


def _affordable(lines: Lines, rows: int) -> int:
    """A large matrix has very long rows."""
    return min(rows, max(30, SAMPLE_CHARACTERS // len(lines.texts[len(lines.texts) // 2].as_py())))
