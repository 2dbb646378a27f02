"""Figures and the report, drawn from a `Results` alone."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mas.results.results import Results


@contextmanager
def _collecting_only_new_garbage() -> Iterator[None]:
    """Drawing makes so many objects that Python would search all that is loaded for garbage, over and over."""
    if gc.get_freeze_count():
        yield
        return
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@_collecting_only_new_garbage()
def write_report(results: "Results", folder: str | Path | None = None) -> Path:
    """Writes report.html and figures/, by default into the results' own folder, and returns the report's path."""
    from mas.errors import BadInput
    from mas.report.writing import write

    if not (folder := folder or results.folder):
        raise BadInput("these results have no folder; name one for the report")
    return write(results, Path(folder))
