"""Matrix Market files, by SciPy. Nodes keep the file's numbers, from 1."""

import io
import re

from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from topologies.graph import Graph
from topologies.limits import GraphError, check_size
from topologies.matrices import from_sparse
from topologies.readers.source import Source

OPTIONS = ("encoding",)
_BANNER = re.compile(r"(?im)^[ \t]*%+ ?MatrixMarket[ \t]+(\w+)[ \t]+(\w+)[ \t]+(\w+)[ \t]+([\w-]+).*")
_SIZES = re.compile(r"(?m)^[ \t]*(%*)[ \t]*\d+[ \t]+\d+[ \t]+(\d{1,18})[ \t]*$")


def read(source: Source) -> Graph:
    text = _mended(source.text())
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
    return from_sparse(matrix, 1, is_directed=symmetry == "general")


def _mended(text: str) -> str:
    """Some collections leave out the banner, or make the line of sizes a comment. The count of entries tells."""
    sizes = _SIZES.search(text, 0, 20_000)
    has_banner = _BANNER.search(text, 0, 20_000)
    if not sizes or (has_banner and not sizes[1]):
        return text
    if len(re.findall(r"(?m)^[ \t]*\d", text[sizes.end() :])) != int(sizes[2]):
        return text
    banner = "" if has_banner else "%%MatrixMarket matrix coordinate pattern symmetric\n"
    return banner + text[: sizes.start()] + text[sizes.end(1) :]
