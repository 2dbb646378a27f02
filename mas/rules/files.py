"""Paths in a scenario, which are relative to the scenario's file."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

_folder = ContextVar("folder", default=Path())


@contextmanager
def relative_to(folder: Path) -> Iterator[None]:
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


def place_of_copy(original: Path) -> Path:
    """Where in its folder a run keeps its copy of an input, given by its full path."""
    return Path("inputs", hashlib.sha256(os.fsencode(original)).hexdigest()[:12], original.name)


def find_file(path: Path) -> Path:
    """Beside the scenario, or else in the working folder, as for a path given with --set."""
    folder, path = _folder.get(), path.expanduser()
    if not path.exists() and (copy := folder / place_of_copy(path)).exists():
        return copy.resolve()
    package = Path(__file__).resolve().parents[1]
    is_shipped = folder in (package / "shipped", package.parent / "scenarios")
    is_beside = (folder / path).exists() or not (is_shipped or path.exists())
    return (folder / path if is_beside else path).resolve()


FilePath = Annotated[Path, AfterValidator(find_file)]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
