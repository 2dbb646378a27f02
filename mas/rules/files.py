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


FilePath = Annotated[Path, AfterValidator(lambda path: (_folder.get() / path.expanduser()).resolve())]
