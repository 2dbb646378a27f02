"""A topology that is read from a file."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from mas.errors import BadInput, suggestion
from mas.rules.base import plain
from mas.rules.files import FilePath
from mas.rules.parameters import Limits
from mas.rules.topologies import Label, Topology
from topologies import Graph, GraphError
from topologies.readers import FORMATS, read_graph
from topologies.readers.source import Options

_FORMATS = {name: name for name in FORMATS} | {"mtx": "matrix_market", "matrixmarket": "matrix_market", "net": "pajek"}
_FORMATS |= dict.fromkeys(("edgelist", "edges", "csv", "tsv", "txt", "snap", "konect"), "edge_list")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "comma": ",", "semicolon": ";"}


def _read_format(name: Any) -> str | None:
    if name is not None and plain(name) not in _FORMATS:
        raise BadInput(f'cannot be "{name}"; {suggestion(name, FORMATS)}')
    return None if name is None else _FORMATS[plain(name)]


def _read_separator(value: Any) -> str | None:
    separator = _SEPARATORS.get(plain(value), value)
    if separator is not None and separator not in tuple("\t ,;|:/~"):
        raise BadInput(f"must be tab, space, or one of , ; | : / ~ in quotes, but is {value}")
    return separator


def _file_hash(path: Path) -> str:
    """A large file is hashed once for all the points of a sweep. A small one could change within the clock's tick."""
    status = path.stat()
    return (_hash if status.st_size > 10**7 else _hash.__wrapped__)(path, status.st_size, status.st_ctime_ns)


@lru_cache(64)
def _hash(path: Path, size: int, changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class File(Topology, kind="file"):
    """An edge list (SNAP, KONECT, CSV, TSV), or a Matrix Market, Pajek, GML, GraphML or GEXF file, also compressed."""

    path: FilePath
    format: Annotated[str | None, BeforeValidator(_read_format)] = None
    """edge_list, matrix_market, pajek, gml, graphml or gexf. By default, what the file's start or name shows."""
    encoding: str | None = None
    """By default UTF-8."""
    separator: Annotated[str | None, BeforeValidator(_read_separator)] = None
    """In an edge list: tab, space, or a character."""
    header: bool | None = None
    """In an edge list: whether the first row names the columns."""
    skip: Annotated[int, Limits(at_least=0, below=2**31)] | None = None
    """In an edge list: how many lines stand above the header or the edges."""
    comments: bool | None = None
    """In an edge list: whether lines that start with #, % or // are comments."""
    columns: tuple[Label, Label] | None = None
    """In an edge list: the two columns with the nodes, by name or by number from 1."""
    label: str | None = None
    """The node attribute to use as the label, or id. By default label in GML and Pajek, and id in GraphML and GEXF."""
    sha256: Label | None = None
    """The file is refused unless it has this hash. A run fills it in."""

    @model_validator(mode="after")
    def _is_unchanged(self) -> Self:
        try:
            if not self.path.is_file():
                raise BadInput(f"names {self.path}, which is not a file", ["path"])
            found = _file_hash(self.path)
        except OSError as error:
            raise BadInput(f"names {self.path}, which cannot be read: {error.strerror}", ["path"]) from None
        if self.sha256 not in (None, found):
            raise BadInput(f"does not match: {self._changed}", ["sha256"])
        # Not marked as set, so that a sweep over the path does not carry one file's hash to the next.
        vars(self)["sha256"] = found
        return self

    @property
    def _changed(self) -> str:
        mend = "put it back, or start a new run with --set topology.sha256=null"
        return f"the file {self.path} has changed since its hash was recorded; {mend}"

    def build(self, seed: int) -> Graph:
        graph = read_graph(self.path, self.format, Options(*(getattr(self, key) for key in Options._fields)))
        if _file_hash(self.path) != self.sha256:
            raise GraphError(self._changed)
        return graph
