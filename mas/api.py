"""Running a scenario from start to finish."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import TYPE_CHECKING, Any

from mas import __version__
from mas.cluster.crew import Crew, LocalCrew
from mas.cluster.placement import Machine, Placement, place
from mas.cluster.runtime import ray_session
from mas.engine.study import Study
from mas.results import folder as folders
from mas.results.names import check_headline
from mas.results.saved_scenario import save_scenario
from mas.scenario.loading import load
from mas.scenario.model import Scenario

if TYPE_CHECKING:
    from mas.results.results import Results

Progress = Callable[[float], None]
"""Is told the share of the work that is done."""


def simulate(
    scenario: Scenario | str | Path,
    placement: str | None = None,
    actors: int | None = None,
    address: str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> "Results":
    """Runs a scenario, or the one with this name or file. Only with `out` is a result folder written."""
    started = time.perf_counter()
    study, placed = plan(scenario if isinstance(scenario, Scenario) else load(scenario), placement, actors)
    folder = None if out is None else folders.claim(Path(out), study.scenario.name)
    return carry_out(study, placed, address, folder, progress, started)


def plan(scenario: Scenario, placement: str | None, actors: int | None) -> tuple[Study, Placement]:
    """Checks all that can be checked without starting Ray."""
    study = Study(scenario)
    check_headline(study)
    return study, place(study, placement, actors, Machine.here())


def carry_out(
    study: Study,
    placement: Placement,
    address: str | None,
    folder: Path | None,
    progress: Progress | None,
    started: float,
) -> "Results":
    run, work, done = _describe(study, placement), sum(family.cell_rounds for family in study.families), 0

    def note(**changes: Any) -> None:
        run.update(changes)
        run["seconds"]["total"] = time.perf_counter() - started
        if folder:
            folders.write_run(folder, run)

    def played(cell_rounds: int) -> None:
        nonlocal done
        done += cell_rounds
        if progress:
            progress(min(done / work, 1))

    try:
        note()
        if folder:
            save_scenario(folder, study.scenario)
        with _crew(study, placement, address) as (crew, actors):
            from mas.cluster.coordinator import coordinate
            from mas.results.ledger import Ledger

            ledger, first_round = Ledger(study), time.perf_counter()
            run["seconds"]["startup"] = first_round - started
            note(actors=actors)
            coordinate(study, placement, crew, ledger, played)
            run["seconds"]["simulate"] = time.perf_counter() - first_round
        results = ledger.results(run)
        run, results.folder = results.run, folder
        if folder:
            folders.write_tables(folder, results)
    except BaseException as error:
        note(status="interrupted" if isinstance(error, KeyboardInterrupt) else "failed")
        raise
    note(status="done")
    return results


@contextmanager
def _crew(study: Study, placement: Placement, address: str | None) -> Iterator[tuple[Crew, list[dict[str, Any]]]]:
    """Workers with their kernels loaded, and where each of them runs."""
    from mas.cluster.team import results_of

    designs = list(dict.fromkeys(family.design for family in study.families))
    if placement.name == "local":
        with closing(LocalCrew()) as crew:
            crew.call(0, "prepare", designs)
            yield crew, []
        return
    with ThreadPoolExecutor(1) as background:
        # Compiling here, while Ray starts, leaves the actors only to load the kernels from disk.
        compiled = background.submit(_compile, designs)
        with ray_session(address):
            from mas.cluster.ray_crew import RayCrew

            with closing(RayCrew(placement.actors)) as actors:
                compiled.result()
                yield actors, results_of(actors.call(member, "prepare", designs) for member in range(actors.size))


def _compile(designs: list[Any]) -> None:
    from mas.engine.warmup import warm_up

    warm_up(designs)


def _describe(study: Study, placement: Placement) -> dict[str, Any]:
    libraries = {name: version(name) for name in ("numba", "numpy", "pandas", "ray")}
    return {
        "format": folders.FORMAT,
        "status": "running",
        "name": study.scenario.name,
        "description": study.scenario.description,
        "headline": study.scenario.measure.headline,
        "versions": {"mas": __version__, "python": python_version(), **libraries},
        "placement": placement.name,
        "actors": [],
        "agents": max(family.agents for family in study.families),
        "edges": max(family.edges for family in study.families),
        "agent_updates": study.updates,
        "notes": study.notes,
        "seconds": {"startup": None, "simulate": None, "total": None},
    }
