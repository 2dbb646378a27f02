"""Getting a crew that is ready to play, at the start and again after a loss."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import partial
from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING, Any, NamedTuple

from mas.cluster.crew import Crew, LocalCrew
from mas.cluster.machine import Machine
from mas.cluster.options import Options
from mas.cluster.placement import Placement, place
from mas.cluster.runtime import keep_ray_private, ray_is_running, ray_session
from mas.engine.plan.study import Study
from mas.errors import BadInput
from mas.scenario.user_code import sent_by_value

if TYPE_CHECKING:
    from mas.cluster.nodes import Node


class Hired(NamedTuple):
    placement: Placement
    crew: Crew
    actors: list[dict[str, Any]]
    """Where each runs."""


class Agency:
    def __init__(self, study: Study, planned: Placement, options: Options) -> None:
        self._study, self._planned, self._options = study, planned, options
        self._specs = list(dict.fromkeys(point_set.spec for point_set in study.point_sets))
        self._is_shared = options.address is not None or ray_is_running()
        self._has_hired = False
        self._compiled: Future[None] = Future()

    @contextmanager
    def open(self) -> Iterator[None]:
        if self._planned.name == "local":
            yield
            return
        keep_ray_private()
        pickler = import_module("ray.cloudpickle")
        Thread(target=self._warm_up, daemon=True).start()
        with sent_by_value(pickler, self._specs), ray_session(self._options.address):
            yield

    def _warm_up(self) -> None:
        """Compiling here, while Ray starts, leaves the actors on this machine only to load the kernels from disk."""
        try:
            import_module("mas.evaluation.warmup").warm_up(self._specs)
            self._compiled.set_result(None)
        except BaseException as error:
            self._compiled.set_exception(error)
        else:
            import_module("mas.results.collector")

    @contextmanager
    def hire(self) -> Iterator[Hired]:
        placement, make = (self._planned, LocalCrew) if self._planned.name == "local" else self._on_ray()
        with closing(make()) as crew:
            if placement.name != "local":
                self._compiled.result()
            yield Hired(placement, crew, crew.prepare(self._specs))

    def _on_ray(self) -> tuple[Placement, Callable[[], Crew]]:
        from mas.cluster.nodes import own_node, usable_nodes
        from mas.cluster.ray_crew import RayCrew

        nodes = usable_nodes() if self._is_shared else [own_node()]
        placement = self._fit(nodes) if self._is_shared else self._planned
        self._has_hired = True
        return placement, partial(RayCrew, placement.actors, nodes, self._is_shared)

    def _fit(self, nodes: list["Node"]) -> Placement:
        free = Machine(sum(int(node.cpus) for node in nodes), sum(node.memory for node in nodes))
        name, actors = self._options.placement, self._options.actors
        if self._options.address and actors and actors > free.cores and self._planned.name != "per-agent":
            if not self._has_hired:
                raise BadInput(f"--actors is {actors}, but the cluster has only {free.cores} free CPUs; ask for fewer")
            actors = free.cores
        return place(self._study, name, actors, free)
