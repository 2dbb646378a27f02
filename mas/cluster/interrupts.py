"""Putting off Ctrl-C and SIGTERM until the work can stop without loss."""

import signal
import threading
from typing import Any, Self


class Interrupts:
    """Within it, a first signal is only noted. Ctrl-C after that interrupts at once."""

    def __init__(self) -> None:
        self.is_pending = False
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._handlers = {number: signal.signal(number, self._note) for number in (signal.SIGINT, signal.SIGTERM)}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: object) -> None:
        # Schedulers send SIGTERM both to a process and to its group, and mean it once.
        if self.is_pending and number == signal.SIGINT:
            raise KeyboardInterrupt
        self.is_pending = True

    def check(self) -> None:
        if self.is_pending:
            raise KeyboardInterrupt
