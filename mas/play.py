"""`python -m mas.play`: serves the soccer page until Ctrl-C."""

import socket
import webbrowser
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from mas.errors import BadInput
from mas.terminal.exits import exit_statuses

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

        from mas.terminal.console import counted, say
        from mas.web.club import Club
        from mas.web.opponents import opponents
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
        with listener, closing(Club(choice, record)) as club, suppress(KeyboardInterrupt):
            say(f"Play at {address} and press Ctrl-C here to stop.")
            if not no_browser:
                Thread(target=webbrowser.open, args=[address], daemon=True).start()
            uvicorn.Server(uvicorn.Config(application(club), log_level="warning", lifespan="off")).run([listener])
        say(f"Saved {counted(club.games, 'game')} in {record}" if club.games else "No game was finished.")


if __name__ == "__main__":
    app(prog_name="python -m mas.play")
