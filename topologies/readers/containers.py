"""Getting at a file's content: through compression, and out of a zip, a workbook or a Parquet file."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from topologies.limits import GraphError, free_memory
from topologies.readers.source import Options, Source

BYTES_PER_BYTE = 12
"""The memory that reading takes, for each byte of the file."""
MAX_UNPACKED = 2_000_000_000
"""The bytes in a zip or a Parquet file."""

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ABOUT = r"(?i)(^|/)(read.?me|licen[cs]e|citation|codebook|gprops|meta\.|ent\.)[^/]*$"
_NO_DATA = r"(?i)(^|/)(\.[^/.]|__MACOSX)|(/|\.(bib|docx?|html?|jpe?g|md|pdf|png|svg))$"
_NAMES = {"edges": r"(?i)edge|link|\bties\b", "nodes": r"(?i)node|vert(ex|ices)|attribute"}


class Parts(NamedTuple):
    wanted: Source
    nodes: Source | None = None
    """A table of nodes that lies beside it."""


def open_file(path: Path) -> Source:
    try:
        with path.open("rb") as file:
            return _decompressed(path.name, file, path.stat().st_size)
    except OSError as error:
        raise GraphError(f"{path.name} cannot be read: {error}") from None


def _decompressed(name: str, file: Any, size: int) -> Source:
    limit, content = free_memory() // BYTES_PER_BYTE, io.BytesIO()
    try:
        if opener := _OPENERS.get(PurePosixPath(name).suffix.lower()):
            file = opener(file)
        while size <= limit and (chunk := file.read(2**24)):
            content.write(chunk)
            size = max(size, content.tell())
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise GraphError(f"{name} cannot be read: {error}") from None
    if size > limit:
        raise GraphError(f"{name} holds over {limit / 1e9:,.1f} GB, more than can be read in the free memory")
    return Source(name, content.getvalue(), Options())


def unpack(source: Source, wanted: str) -> Parts:
    """The part that holds the "edges" or the "nodes". A sheet or a Parquet table comes as CSV text."""
    nodes = None
    if source.suffix == "zip":
        source, nodes = _unzip(source, wanted)
    if source.suffix in ("xls", "xlsm", "xlsx"):
        from topologies.readers.excel import read_sheets

        source, sheet = read_sheets(source, wanted)
        nodes = nodes or sheet
    elif source.suffix == "parquet" or source.content[:4] == b"PAR1" == source.content[-4:]:
        from topologies.readers.frames import read_parquet

        source = read_parquet(source)
    return Parts(source, nodes)


@contextmanager
def opened_zip(source: Source, limit: int) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as archive:
            # No member can be read past the size that it states.
            check_unpacked(source, sum(member.file_size for member in archive.infolist()), limit)
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise source.error(f"cannot be read: {error}") from None


def check_unpacked(source: Source, size: int, limit: int) -> None:
    if size > limit:
        raise source.error(f"unpacks to {size / 1e6:,.0f} MB, but may hold at most {limit / 1e6:,.0f} MB")


def _unzip(source: Source, wanted: str) -> Parts:
    with opened_zip(source, MAX_UNPACKED) as archive:
        names = [name for name in archive.namelist() if name == source.options.member or not re.search(_NO_DATA, name)]

        def extract(name: str, options: Options) -> Source:
            member = _decompressed(f"{source.name}/{name}", archive.open(name), archive.getinfo(name).file_size)
            return member._replace(options=options)

        chosen, nodes = choose_parts(source, names, "member", wanted)
        node_table = extract(nodes, Options(encoding=source.options.encoding)) if nodes else None
        return Parts(extract(chosen, source.options._replace(member=None)), node_table)


def choose_parts(source: Source, names: Sequence[str], key: str, wanted: str) -> tuple[str, str | None]:
    """Of a container's members or sheets, the wanted one, and any that lists the nodes beside it."""
    edges, nodes = ([name for name in names if re.search(word, name.rpartition("/")[2])] for word in _NAMES.values())
    nodes = [name for name in nodes if name not in edges and not re.search(_ABOUT, name)]
    others = [name for name in names if name not in nodes and not re.search(_ABOUT, name)]
    fitting = (nodes if wanted == "nodes" else others) or names
    chosen, listed = getattr(source.options, key), ", ".join(names[:20])
    if not names:
        raise source.error(f"has no {key} with data")
    if chosen is None and len(fitting) > 1:
        raise source.ambiguous(f"has {len(names)} {key}s ({listed})", [{key: name} for name in fitting])
    if chosen is not None and chosen not in names:
        raise source.error(f'has no {key} "{chosen}", but {listed}')
    is_pair = wanted == "edges" and len(nodes) == len(others) == 1 and chosen not in nodes
    return chosen or fitting[0], nodes[0] if is_pair else None
