"""A table seen as a matrix: where its labels and cells would be, and what the cells show."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product

import numpy as np

from topologies.readers.tables.fields import NUMBER, SPACE, are_counting, cell_value
from topologies.readers.tables.table import Row, Table

MAX_TITLES = 5


@dataclass(frozen=True)
class Grid:
    table: Table
    titles: int
    has_header: bool
    has_row_labels: bool

    @property
    def start(self) -> int:
        return self.titles + self.has_header

    @property
    def height(self) -> int:
        return len(self.table) - self.start

    @cached_property
    def width(self) -> int:
        """The cells in a row."""
        last = self.table.sample(-1)
        return max(map(len, self.table.head[self.titles :] + last)) - self.has_row_labels

    @property
    def is_square(self) -> bool:
        return self.height == self.width

    @property
    def column_labels(self) -> Row:
        """R writes no corner above the rows' labels."""
        return self.table.head[self.titles][-self.width :] if self.has_header else []

    @property
    def row_labels(self) -> Row:
        """Of the first rows."""
        return [row[0] for row in self.table.head[self.start :]] if self.has_row_labels else []

    @cached_property
    def cells(self) -> np.ndarray:
        """Of the first rows. Blank ones are 0, and those that hold no value are NaN."""
        cells = np.zeros((len(self.table.head) - self.start, self.width))
        for values, row in zip(cells, self.table.head[self.start :], strict=True):
            row = row[self.has_row_labels :]
            values[: len(row)] = np.array(list(map(cell_value, row)), float)
        return cells

    @property
    def is_symmetric(self) -> bool:
        corner = self.cells[:, : len(self.cells)]
        return self.is_square and np.allclose(corner, corner.T, rtol=1e-9, atol=0)

    @property
    def has_same_labels(self) -> bool:
        """Whether the rows are named after the columns. A number in the corner makes that a matter of chance."""
        top = self.table.head[self.titles]
        if not (self.has_header and self.has_row_labels) or (len(top) > self.width and NUMBER.fullmatch(top[0])):
            return False
        return self.is_square and self.width > 1 and set(self.row_labels) <= set(self.column_labels)

    def is_possible(self) -> bool:
        rows, labels = self.table.head[self.start :], (self.row_labels, self.column_labels)
        if not rows or self.width < 1 or self.table.source.options.header not in (None, self.has_header):
            return False
        if None in map(cell_value, rows[0][self.has_row_labels :]) or max(map(len, rows)) == self.has_row_labels:
            return False
        if self.has_header and len(self.column_labels) < self.width:
            return False
        lengths = [len(row) - self.has_row_labels for row in rows]
        # Between spaces a blank cell cannot be seen, so only the lower triangle can be left short.
        if self.table.separator == SPACE and set(lengths) != {self.width} and not are_counting(list(map(str, lengths))):
            return False
        return all(all(side) and len(set(side)) == len(side) for side in labels) and not np.isnan(self.cells).any()


def find_grid(table: Table) -> Grid | None:
    """Numbers can be labels too. They are if they count, or if that leaves a symmetric square."""
    grids = list(_possible_grids(table))
    plain = [grid for grid in reversed(grids) if all(map(_are_plainly_labels, (grid.row_labels, grid.column_labels)))]
    preferred = (
        (grid for grid in grids if grid.has_same_labels),
        (grid for grid in grids if grid.is_symmetric and grid.width > 2),
        (grid for grid in plain if grid.is_square and not grid.cells.diagonal().any()),
        plain,
        grids,
    )
    return next(chain(*preferred), None)


def _possible_grids(table: Table) -> Iterator[Grid]:
    """With the fewest titles, and from the fewest labels to the most."""
    for titles in range(min(MAX_TITLES if table.source.options.skip is None else 0, len(table) - 1) + 1):
        grids = [Grid(table, titles, *labels) for labels in product((False, True), repeat=2)]
        is_lone_title = len(table.head[titles]) == 1 and cell_value(table.head[titles][0]) is None
        if not is_lone_title and (possible := [grid for grid in grids if grid.is_possible()]):
            yield from possible
            return
        if 2 * list(map(cell_value, table.head[titles])).count(None) <= len(table.head[titles]):
            return  # Mostly numbers, so no title.


def _are_plainly_labels(labels: Row) -> bool:
    return not labels or (len(labels) > 2 and are_counting(labels)) or None in map(cell_value, labels)
