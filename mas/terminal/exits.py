"""How a command ends: 0 done, 1 failed, 2 bad input, 130 interrupted."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mas.errors import BadInput, RunFailed


@contextmanager
def exit_statuses() -> Iterator[None]:
    """Turns the errors that are no fault of the program into a message and a status."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. What is left unwritten would fail again at the exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (BadInput, RunFailed, OSError) as error:
        print(error, *getattr(error, "__notes__", ()), sep="\n", file=sys.stderr)
        sys.exit(2 if isinstance(error, BadInput) else 1)
    except KeyboardInterrupt as interrupt:
        print("Interrupted.", *getattr(interrupt, "__notes__", ()), file=sys.stderr)
        sys.exit(130)
