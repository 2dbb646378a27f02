"""The exact form in which a graph is kept beside a run: plain NumPy arrays, with nothing pickled."""

import io
import json
import zipfile
import zlib
from typing import IO

import numpy as np

from topologies.graph import Graph
from topologies.limits import check_size
from topologies.readers.source import Source

OPTIONS = ()


def write(graph: Graph, file: IO[bytes]) -> None:
    arrays = {"n": np.array(graph.n), "side": np.array(graph.side or 0), "edges": graph.edges}
    if graph.names is not None and graph.names.dtype == object:
        arrays["texts"] = np.frombuffer(json.dumps(graph.names.tolist()).encode(), np.uint8)
    elif graph.names is not None:
        arrays["integers"] = graph.names
    np.savez(file, allow_pickle=False, digest=graph.digest, notes=np.array(graph.notes, str), **arrays)


def read(source: Source) -> Graph:
    try:
        with np.load(io.BytesIO(source.content), allow_pickle=False) as arrays:
            names = np.array(json.loads(arrays["texts"].data.tobytes()), object) if "texts" in arrays else None
            names = arrays.get("integers", names)
            notes, side = tuple(arrays["notes"].tolist()), int(arrays["side"]) or None
            graph, digest = Graph(int(arrays["n"]), arrays["edges"], names, notes, side), str(arrays["digest"])
    except (KeyError, OSError, EOFError, TypeError, ValueError, zipfile.BadZipFile, zlib.error):
        raise source.error("is damaged, or is not a graph that a run saved") from None
    check_size(graph.n, 0)
    if graph.digest != digest or not np.array_equal(Graph.from_pairs(graph.n, graph.edges).edges, graph.edges):
        raise source.error("was changed after a run saved it")
    return graph
