"""Matrix Market files, by SciPy. Nodes keep the file's numbers, from 1."""

import io
import re

import numpy as np
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from topologies.graph import DIRECTIONS, WEIGHTS, Graph, counted
from topologies.labels import number_texts
from topologies.limits import GraphError, check_size
from topologies.readers.source import Source

OPTIONS = ("encoding",)
_BANNER = re.compile(r"(?im)^[ \t]*%+ ?MatrixMarket[ \t]+(\w+)[ \t]+(\w+)[ \t]+(\w+)[ \t]+([\w-]+).*")


def read(source: Source) -> Graph:
    text = source.text()
    if not (banner := _BANNER.search(text, 0, 20_000)):
        raise source.error("has no %%MatrixMarket line; if it is a list of edges, set format: edge_list")
    shape, storage, field, symmetry = map(str.lower, banner.groups())
    # Read as general, a symmetric matrix is not mirrored, and each edge comes once. Line numbers stay as they were.
    stated = f"%%MatrixMarket {shape} {storage} {field} {'general' if storage == 'coordinate' else symmetry}"
    content = (stated + "\n%" * text.count("\n", 0, banner.start()) + text[banner.end() :].rstrip() + "\n").encode()
    del text
    try:
        rows, columns, entries, *_ = mminfo(io.BytesIO(content))
        check_size(rows if rows == columns else rows + columns, entries)
        matrix = coo_array(mmread(io.BytesIO(content)))
    except GraphError:
        raise
    except (ValueError, OverflowError) as error:
        raise source.error(f"is damaged: {error}") from None
    is_edge = matrix.data != 0
    pairs = np.stack([matrix.row[is_edge], matrix.col[is_edge]]).T
    notes = [WEIGHTS] * bool((matrix.data[is_edge] != 1).any())
    if zeros := len(is_edge) - len(pairs):
        notes.append(f"{counted(zeros, 'stored zero')} taken to mean no edge")
    if rows == columns:
        notes += [DIRECTIONS] * (symmetry == "general")
        return Graph.from_pairs(rows, pairs, np.arange(1, rows + 1)).noting(*notes)
    sides = (("row", rows), ("column", columns))
    names, numbers = number_texts([f"{side} {number}" for side, size in sides for number in range(1, size + 1)])
    notes.append("the matrix is not square, so its rows and columns are different nodes")
    return Graph.from_pairs(len(names), numbers[pairs + np.array([0, rows])], names).noting(*notes)
