"""Putting off Ctrl-C and SIGTERM until the work can stop without loss."""

import os
import signal
import socket
import threading
import time
from contextlib import ExitStack
from typing import Self

GRACE_SECONDS = 5.0


class Interrupts(ExitStack):
    """Within it, a first signal is only noted. Ctrl-C after that interrupts at once, and a second SIGTERM soon."""

    is_pending = False

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                self.callback(signal.signal, number, signal.signal(number, self._note))
            (reader, writer), is_over = socket.socketpair(), threading.Event()
            self.enter_context(writer).setblocking(False)
            self.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writer.fileno()))
            self.callback(is_over.set)
            threading.Thread(target=_watch, args=(reader, is_over), daemon=True).start()
        return self

    def _note(self, number: int, _: object) -> None:
        if self.is_pending and number == signal.SIGINT:
            raise KeyboardInterrupt
        self.is_pending = True

    def check(self) -> None:
        if self.is_pending:
            raise KeyboardInterrupt


def _watch(signals: socket.socket, is_over: threading.Event) -> None:
    """Hears of signals even while the main thread is in compiled code, where Python's handlers do not run."""
    with signals:
        times = (time.monotonic() for byte in iter(lambda: signals.recv(1), b"") if byte[0] == signal.SIGTERM)
        first, second = next(times, 0.0), next(times, 0.0)
        # Schedulers send SIGTERM both to a process and to its group, and mean it once. So it gets time to save.
        if not is_over.wait(first + GRACE_SECONDS - second):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            if not is_over.wait(GRACE_SECONDS):
                os._exit(130)
