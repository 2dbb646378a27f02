"""Workers as Ray actors."""

import math
import os
import time
from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from typing import Any

import ray
from ray import exceptions
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from mas.cluster.crew import WorkerLost, results_of
from mas.cluster.nodes import Node, free_cpus, spread
from mas.errors import RunFailed

START_SECONDS = 20.0
"""On a cluster that others share, no further actor starting for this long means that its CPU was taken."""


@ray.remote
class Actor:
    """The one actor class."""

    def where(self) -> dict[str, Any]:
        node = ray.get_runtime_context().get_node_id()
        return {"node": node, "host": ray.util.get_node_ip_address(), "pid": os.getpid()}

    def begin(self) -> None:
        from mas.cluster.worker import Worker

        self._worker = Worker(ray.util.get_node_ip_address())

    def call(self, method: str, *arguments: Any) -> Any:
        return self._worker.call(method, *arguments)


class RayCrew:
    def __init__(self, size: int, nodes: list[Node], is_shared: bool) -> None:
        self.size, self._is_shared, self._homes = size, is_shared, spread(size, nodes)
        self._actors = []
        for node, count in Counter(self._homes).items():
            # Actors that together ask for more CPUs than there are would wait for ever.
            cpus = min(1, math.floor(1000 * node.cpus / count) / 1000)
            there = NodeAffinitySchedulingStrategy(node.id, soft=False)
            kind = Actor.options(num_cpus=cpus, scheduling_strategy=there)  # type: ignore[attr-defined]
            self._actors += [kind.remote() for _ in range(count)]
        self._places = [self._future(member, actor.where.remote()) for member, actor in enumerate(self._actors)]
        self._begun = [self._future(member, actor.begin.remote()) for member, actor in enumerate(self._actors)]

    def prepare(self, specs: list[Any]) -> list[dict[str, Any]]:
        starting = set(self._places)
        while starting and self._is_shared:
            started, starting = wait(starting, START_SECONDS, FIRST_COMPLETED)
            if not started:
                raise RunFailed(
                    f"{len(starting)} of {self.size} actors did not start within {START_SECONDS:.0f} s. Another job "
                    "may have taken their CPUs: see what is free with `ray status`, or ask for fewer with --actors."
                )
        results_of([*self._begun, *(self.call(member, "prepare", specs) for member in range(self.size))])
        return results_of(self._places)

    def call(self, member: int, method: str, *arguments: Any) -> Future[Any]:
        return self._future(member, self._actors[member].call.remote(method, *arguments))

    def _future(self, member: int, reference: Any) -> Future[Any]:
        outcome: Future[Any] = Future()
        reference.future().add_done_callback(partial(_settle, outcome, f"actor {member} on {self._homes[member].host}"))
        return outcome

    def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor)
        # The next crew is sized to what is free, and Ray takes a moment to count these CPUs as free again.
        deadline = time.monotonic() + 2 * self._is_shared
        while time.monotonic() < deadline:
            free = free_cpus()
            if all(free.get(node.id, math.inf) >= node.cpus for node in self._homes):
                break
            time.sleep(0.02)


def _settle(outcome: Future[Any], actor: str, call: Future[Any]) -> None:
    """Passes a call's result on, with Ray's errors put in this package's terms."""
    error = call.exception()
    if error is None:
        outcome.set_result(call.result())
    elif isinstance(error, exceptions.RayTaskError):
        is_ours = type(error.cause).__module__.startswith("mas.")
        outcome.set_exception(error.cause if is_ours else RunFailed(f"{actor} failed: {error.cause!r}"))
    elif isinstance(error, exceptions.OutOfMemoryError):
        outcome.set_exception(WorkerLost(f"{actor} ran out of memory"))
    elif isinstance(error, exceptions.ObjectStoreFullError | exceptions.OutOfDiskError):
        outcome.set_exception(RunFailed(f"{actor} has no room in Ray's object store: {error}"))
    else:
        outcome.set_exception(WorkerLost(f"{actor} died"))
