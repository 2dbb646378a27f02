"""Progress, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from mas.terminal.console import console, printable

LOG_EVERY = 10.0
"""Seconds between lines, where standard error is not a terminal."""


@contextmanager
def progress_bar(name: str, quiet: bool) -> Iterator[Callable[[float], None] | None]:
    """Gives a function that takes the share of the work that is done."""
    if quiet or not console(stderr=True).is_terminal:
        yield None if quiet else _Log(printable(name)).note
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(printable(name), total=None)
        yield lambda share: bar.update(task, total=1, completed=share)


class _Log:
    def __init__(self, name: str) -> None:
        self._name, self._last = name, time.monotonic()
        self._first: tuple[float, float] | None = None

    def note(self, share: float) -> None:
        now = time.monotonic()
        since, share_then = self._first = self._first or (now, share)
        if now - self._last >= LOG_EVERY and share_then < share < 1:
            left = timedelta(seconds=round((now - since) * (1 - share) / (share - share_then)))
            print(f"{self._name}: {share:.0%}, {left} left", file=sys.stderr)
            self._last = now
