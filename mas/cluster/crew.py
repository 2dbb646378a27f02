"""The coordinator's view of its workers, wherever they are."""

from collections.abc import Iterable
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from typing import Any, Protocol

from mas.cluster.links import PeerLost

CAUSE_SECONDS = 10.0
"""How long to wait, once a link has broken, to learn why."""


class WorkerLost(Exception):
    """An actor, its node or a link between actors is gone. Other actors could do the same work."""


class Crew(Protocol):
    size: int

    def prepare(self, specs: list[Any]) -> list[dict[str, Any]]:
        """Has every member load the kernels, and says where each actor runs."""

    def call(self, member: int, method: str, *arguments: Any) -> Future[Any]:
        """Calls a method of a `Worker`. Each member runs its calls in order."""

    def close(self) -> None: ...


def results_of(futures: Iterable[Future[Any]]) -> list[Any]:
    """Raises the cause of a failure, rather than the broken links that follow from it.

    After a failure it does not wait for the rest, who may themselves be waiting for the one that failed.
    """
    futures = list(futures)
    waiting, broken = set(futures), None
    while waiting:
        done, waiting = wait(waiting, CAUSE_SECONDS if broken else None, FIRST_EXCEPTION)
        for error in (future.exception() for future in futures if future.done()):
            if error and not isinstance(error, PeerLost):
                raise error
            broken = broken or error
        if not done:
            break
    if broken:
        raise WorkerLost(str(broken))
    return [future.result() for future in futures]


class LocalCrew:
    """One worker in this process."""

    size = 1

    def __init__(self) -> None:
        from mas.cluster.worker import Worker

        self._worker = Worker()

    def prepare(self, specs: list[Any]) -> list[dict[str, Any]]:
        self._worker.prepare(specs)
        return []

    def call(self, member: int, method: str, *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(self._worker.call(method, *arguments))
        return future

    def close(self) -> None:
        del self._worker
