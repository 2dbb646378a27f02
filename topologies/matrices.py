"""Graphs from adjacency matrices in memory: NumPy's arrays and SciPy's sparse ones."""

from typing import Any

import numpy as np

from topologies.graph import DIRECTIONS, WEIGHTS, Graph, counted
from topologies.labels import number_texts, two_mode_labels
from topologies.limits import GraphError, check_size


def from_sparse(matrix: Any, first_label: int, is_directed: bool) -> Graph:
    """From one in coordinate form. Unless it is square, its rows and columns are different nodes."""
    rows, columns = matrix.shape
    check_size(rows if rows == columns else rows + columns, matrix.nnz)
    is_edge = (matrix.data != 0) & (matrix.data == matrix.data)
    pairs = np.stack([matrix.row[is_edge], matrix.col[is_edge]]).T
    notes = [WEIGHTS] * bool((matrix.data[is_edge] != 1).any())
    if zeros := len(is_edge) - len(pairs):
        notes.append(f"{counted(zeros, 'stored zero')} taken to mean no edge")
    if rows == columns:
        names = np.arange(first_label, rows + first_label)
        return Graph.from_pairs(rows, pairs, names).noting(*notes, *[DIRECTIONS] * is_directed)
    first, second = two_mode_labels(*([str(number + 1) for number in range(size)] for size in matrix.shape))
    names, numbers = number_texts(first + second)
    notes.append("the matrix is not square, so its rows and columns are different nodes")
    return Graph.from_pairs(len(names), numbers[pairs + np.array([0, rows])], names).noting(*notes)


def from_matrix(matrix: Any) -> Graph:
    """Nodes are numbered from 0."""
    from scipy.sparse import coo_array, triu

    matrix = coo_array(matrix)
    check_size(max(matrix.shape), matrix.nnz)
    is_symmetric = matrix.shape[0] == matrix.shape[1] and not (matrix != matrix.T).nnz
    return from_sparse(triu(matrix) if is_symmetric else matrix, 0, is_directed=not is_symmetric)


def from_array(array: np.ndarray) -> Graph:
    """Two columns are pairs of labels, and a square is an adjacency matrix."""
    array = np.asarray(array)
    if array.ndim == 2 and array.shape[1] == 2:
        return Graph.from_labels(array.tolist())
    if array.ndim != 2 or len(array) != array.shape[1] or array.dtype.kind not in "biuf":
        advice = "for edges pass the two columns with their ends, and for two modes a SciPy sparse array"
        raise GraphError(f"an array of the shape {array.shape} is neither pairs nor a square of numbers; {advice}")
    if len(array) < 5 and array.diagonal().any() and not np.array_equal(array, array.T) and array.max() > 1:
        advice = "pass its first two columns, or a SciPy sparse array"
        raise GraphError(f"an array of the shape {array.shape} could be edges with weights or a matrix; {advice}")
    return from_matrix(np.nan_to_num(array).astype(float) if array.dtype.kind == "f" else array)
