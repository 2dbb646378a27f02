"""Adjacency matrices, and two-mode matrices, whose rows and columns are different nodes."""

from collections import Counter

import numpy as np

from topologies.codes import encode
from topologies.graph import DIRECTIONS, TWO_MODES, WEIGHTS, Graph, counted
from topologies.labels import two_mode_labels
from topologies.limits import check_size
from topologies.readers.tables.fields import MISSING, SPACE, are_counting, cell_value
from topologies.readers.tables.grid import Grid, find_grid
from topologies.readers.tables.numbering import number_labels
from topologies.readers.tables.table import Row, Table


def read(table: Table, is_two_mode: bool = False) -> Graph:
    if (grid := find_grid(table)) is None:
        raise table.source.error("is not a matrix: rows of numbers, with any labels above them and to their left")
    rows, pairs, notes = _read_cells(grid)
    columns = grid.column_labels
    if is_two_mode:
        counts = [[str(number + 1) for number in range(size)] for size in (grid.height, grid.width)]
        rows, columns = two_mode_labels(rows or counts[0], columns or counts[1])
        notes.append(TWO_MODES)
    elif grid.is_square and _are_in_step(rows, columns):
        # Where both sides have labels, R has changed some of the columns', or has only numbered the rows.
        is_numbered = bool(columns) and are_counting(rows) and not columns[0].endswith("".join(rows[:1]))
        rows = columns = columns if is_numbered else rows or columns or list(map(str, range(grid.height)))
    elif set(rows).isdisjoint(columns):
        raise table.source.error(f"is not square: it has {grid.height:,} rows of {grid.width:,} cells")
    if len(set(rows)) < len(rows):
        raise table.source.error(f'has two rows for "{Counter(rows).most_common(1)[0][0]}"')
    names, numbers = number_labels(rows + columns)
    pairs = numbers[pairs + np.array([0, len(rows)])]
    if not is_two_mode and _is_symmetric(pairs):
        pairs = pairs[pairs[:, 0] <= pairs[:, 1]]
    elif not is_two_mode:
        notes.append(DIRECTIONS)
    shape = f"it was read as a matrix of {grid.height:,} rows and {grid.width:,} columns"
    return Graph.from_pairs(len(names), pairs, names).noting(shape, *table.skipped(grid.titles), *notes)


def _are_in_step(rows: Row, columns: Row) -> bool:
    """Whether each label that both sides have stands in the same place on both."""
    places = {label: place for place, label in enumerate(columns)}
    return all(places.get(label, place) == place for place, label in enumerate(rows))


def _is_symmetric(pairs: np.ndarray) -> bool:
    above, below = (np.sort(encode(*pairs[half].T)) for half in (pairs[:, 0] < pairs[:, 1], pairs[:, 0] > pairs[:, 1]))
    return np.array_equal(above, below)


def _read_cells(grid: Grid) -> tuple[Row, np.ndarray, list[str]]:
    """The rows' labels, the row and column of each cell that is not zero, and notes."""
    table, labels, ties, unknown, is_weighted = grid.table, [], [], 0, False
    is_full = table.separator == SPACE and len(table.head[grid.start]) - grid.has_row_labels == grid.width
    for line, row in table.rows(grid.start):
        labels += row[: grid.has_row_labels]
        cells = row[grid.has_row_labels :]
        values = np.array(list(map(cell_value, cells)), float)
        if np.isnan(values).any():
            raise table.source.error(f'"{cells[np.isnan(values).argmax()]:.80}" is not a number', line)
        if len(cells) > grid.width or (is_full and len(cells) < grid.width):
            raise table.source.error(f"the row has {len(cells):,} cells, but {grid.width:,} are expected", line)
        ties.append(np.flatnonzero(values))
        unknown += sum(cells.count(mark) for mark in MISSING.intersection(cells) if mark)
        is_weighted |= bool((values[ties[-1]] != 1).any())
    check_size(grid.height + grid.width, sum(map(len, ties)))
    pairs = np.stack([np.repeat(np.arange(len(ties)), list(map(len, ties))), np.concatenate(ties)], axis=1)
    notes = [WEIGHTS] * is_weighted + [f"{counted(unknown, 'missing value')} taken to mean no edge"] * bool(unknown)
    return labels, pairs, notes
