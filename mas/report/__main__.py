"""`python -m mas.report`: draws a finished run again."""

from pathlib import Path
from typing import Annotated

import typer

from mas.report import write_report
from mas.terminal.exits import exit_statuses

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command(no_args_is_help=True)
def main(folder: Annotated[Path, typer.Argument(help="A result folder.")]) -> None:
    """Rebuilds report.html and figures/ from a result folder's tables. Nothing is run, plug-ins included."""
    with exit_statuses():
        from mas.results.folder import read_results

        print(f"The report is in {write_report(read_results(folder))}")


if __name__ == "__main__":
    app(prog_name="python -m mas.report")
