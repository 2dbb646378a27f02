"""Graph files as they are published. Each format's reader, and its library, loads only when a file needs it."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from topologies.graph import Graph
from topologies.limits import GraphError, free_memory
from topologies.readers.source import Options, Source

FORMATS = ("edge_list", "matrix_market", "pajek", "gml", "graphml", "gexf", "npz")
BYTES_PER_BYTE = 12
"""The memory that reading takes, for each byte of the file."""

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SUFFIXES = {"mtx": "matrix_market", "mm": "matrix_market", "net": "pajek", "paj": "pajek", "xml": "graphml"}
_SUFFIXES |= {name: name for name in FORMATS}
_FOREIGN = re.compile(r"adjlist|dl|dot|g6|gdf|gpickle|graph|gv|json|mat|npy|ods|parquet|pickle|pkl|tar|tgz|xlsx?|zip")
_SIGNATURES = {
    "matrix_market": rb"(?im)^\W{0,3}%+ ?MatrixMarket",
    "pajek": rb"(?im)^\W{0,3}\*vertices\s",
    "graphml": rb"<graphml[\s>]",
    "gexf": rb"<gexf[\s>]",
    "gml": rb'(?m)(^\W{0,3}|"\s+)graph\s*\[',
}


def read_graph(path: Path, format: str | None = None, options: Options | None = None) -> Graph:
    """By default the format is the one that the file's start shows, or else its name."""
    suffix = Path(path.stem if path.suffix.lower() in _OPENERS else path.name).suffix.lower()[1:]
    if format is None and _FOREIGN.fullmatch(suffix):
        formats = ", ".join(FORMATS)
        raise GraphError(f"{path.name} is a .{suffix} file; save it as one of {formats}, or set format if it is one")
    source = Source(path.name, _content(path), options or Options())
    shown = (name for name, signature in _SIGNATURES.items() if re.search(signature, source.content[:20_000]))
    format = format or ("npz" if suffix == "npz" else next(shown, _SUFFIXES.get(suffix, "edge_list")))
    reader = import_module(f"{__name__}.{format}")
    for key, value in source.options._asdict().items():
        if value is not None and key not in reader.OPTIONS:
            raise source.error(f"is read as {format}, to which {key} does not apply")
    graph: Graph = reader.read(source)
    return graph


def _content(path: Path) -> bytes:
    limit, content = free_memory() // BYTES_PER_BYTE, bytearray()
    try:
        size = path.stat().st_size
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            while size <= limit and (chunk := file.read(2**24)):
                content += chunk
                size = max(size, len(content))
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise GraphError(f"{path.name} cannot be read: {error}") from None
    if size > limit:
        raise GraphError(f"{path.name} holds over {limit / 1e9:,.1f} GB, more than can be read in the free memory")
    return bytes(content)
