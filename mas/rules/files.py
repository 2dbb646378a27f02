"""Paths in a scenario, which are relative to the scenario's file."""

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


def find_file(path: Path) -> Path:
    """Beside the scenario, or else in the working folder, as for a path given with --set."""
    folder, path = _folder.get(), path.expanduser()
    package = Path(__file__).resolve().parents[1]
    is_shipped = folder in (package / "shipped", package.parent / "scenarios")
    is_beside = (folder / path).exists() or not (is_shipped or path.exists())
    return (folder / path if is_beside else path).resolve()


FilePath = Annotated[Path, AfterValidator(find_file)]
