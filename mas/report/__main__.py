"""`python -m mas.report`: draws a finished run again, or compares several."""

from pathlib import Path
from typing import Annotated

import typer

from mas.errors import BadInput
from mas.report import write_report
from mas.terminal.exits import exit_statuses

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command(no_args_is_help=True)
def main(
    folders: Annotated[list[Path], typer.Argument(help="A result folder, or several to compare.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default, for one run: its own folder.")
    ] = None,
) -> None:
    """Draws report.html and figures/ from result folders' tables. Nothing is run, plug-ins included."""
    with exit_statuses():
        from mas.report.comparison import Comparison, run_names
        from mas.results.folder import read_results

        is_comparison = len(folders) > 1
        if is_comparison and not out:
            raise BadInput("a comparison needs a folder of its own; name one with --out")
        if out and (out / "run.json").exists() and (is_comparison or out.resolve() != folders[0].resolve()):
            raise BadInput(f"{out} holds a run, whose report would be lost; give --out another folder")
        runs = {name: read_results(folder) for name, folder in zip(run_names(folders), folders, strict=True)}
        results = Comparison(runs) if is_comparison else runs.popitem()[1]
        print(f"The report is in {write_report(results, out)}")


if __name__ == "__main__":
    app(prog_name="python -m mas.report")
