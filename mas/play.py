"""`python -m mas.play`: serves the soccer page until Ctrl-C."""

import os
import signal
import socket
import sys
import webbrowser
from contextlib import closing
from datetime import datetime
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from mas.errors import BadInput
from mas.terminal.exits import exit_statuses

if TYPE_CHECKING:
    from mas.web.record import GameRecord

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command()
def main(
    source: Annotated[
        str | None, typer.Argument(metavar="SCENARIO or RESULT FOLDER", help="Adds its node 0 to the opponents.")
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="Default: any free one.")] = 0,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where the games are saved. Default: a new file in results/.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
) -> None:
    """Opens a page on which you play soccer against a learner."""
    with exit_statuses():
        import uvicorn

        from mas.terminal.console import say
        from mas.web.club import Club
        from mas.web.opponents import opponents
        from mas.web.record import GameRecord
        from mas.web.server import application

        choice = opponents(source)
        try:
            listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise BadInput(f"cannot listen on port {port}: {error.strerror}; leave --port out for a free one") from None
        port = listener.getsockname()[1]
        address, record = (
            f"http://127.0.0.1:{port}/",
            record or Path(f"results/play-{datetime.now():%Y%m%d-%H%M%S}-{port}.jsonl"),
        )
        with listener, closing(Club(choice, GameRecord(record))) as club:
            server = uvicorn.Server(uvicorn.Config(application(club), log_level="warning", lifespan="off"))
            # From here on a signal only asks the server to stop, however often it comes.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: setattr(server, "should_exit", True))
            say(f"Play at {address} and press Ctrl-C here to stop.")
            if not no_browser:
                Thread(target=webbrowser.open, args=[address], daemon=True).start()
            server.run([listener])
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        status = _sum_up(club.record)
    if club.is_training:
        # Python's own exit would wait for the training's threads.
        os._exit(status)
    sys.exit(status)


def _sum_up(record: "GameRecord") -> int:
    """Returns the exit status."""
    from mas.terminal.console import counted, say

    if record.problem:
        print(f"{record.problem} Here they are:", *record.lines[record.saved :], sep="\n", file=sys.stderr, flush=True)
        return 1
    say(f"Saved {counted(record.saved, 'game')} in {record.path}" if record.saved else "No game was finished.")
    return 0


if __name__ == "__main__":
    app(prog_name="python -m mas.play")
