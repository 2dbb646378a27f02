"""`python -m mas.run`: parse, call, print."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from mas.errors import BadInput
from mas.terminal.exits import exit_statuses

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.command(no_args_is_help=True)
def main(
    scenario: Annotated[str | None, typer.Argument(help="A YAML file, or the name of a shipped scenario.")] = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="PATH=VALUE", help="Replace a value, as in trials=50.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The result folder. Default: a new one in results/.")
    ] = None,
    placement: Annotated[
        str | None, typer.Option(metavar="NAME", help="auto, per-agent, shards, trials or local.")
    ] = None,
    actors: Annotated[
        int | None, typer.Option(metavar="N", help="How many actors. Default: one for each core.")
    ] = None,
    address: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="A Ray cluster to run on.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Validate and print the plan, without running.")] = False,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show no progress.")] = False,
    list_all: Annotated[bool, typer.Option("--list", help="List the shipped scenarios and every kind.")] = False,
    show: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print a shipped scenario, to copy and edit.")
    ] = None,
) -> None:
    """Runs a scenario, prints a summary and writes a result folder."""
    started = time.perf_counter()
    with exit_statuses():
        from mas.scenario.loading import find, load, read_overrides

        if show:
            sys.stdout.write(find(show).read_text(encoding="utf-8"))
            return
        loaded = load(scenario, read_overrides(overrides or [])) if scenario else None
        if list_all:
            from mas.terminal.catalogue import print_catalogue

            print_catalogue()
            return
        if loaded is None:
            raise BadInput("name a scenario, as in python -m mas.run ipd_triangle; --list shows the shipped ones")

        from mas import api
        from mas.results import folder
        from mas.terminal.plan import print_plan

        if out:
            folder.check_free(out)
        study, placed = api.plan(loaded, placement, actors)
        if check:
            print_plan(study, placed)
            return

        from mas.terminal.progress import progress_bar

        with progress_bar(loaded.name, quiet) as progress:
            results = api.carry_out(study, placed, address, folder.claim(out, loaded.name), progress, started)

        from mas.terminal.summary import print_summary

        print_summary(results)


if __name__ == "__main__":
    app(prog_name="python -m mas.run")
