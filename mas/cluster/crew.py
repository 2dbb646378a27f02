"""The coordinator's view of its workers, wherever they are."""

from concurrent.futures import Future
from typing import Any, Protocol


class Crew(Protocol):
    size: int

    def call(self, member: int, method: str, *arguments: Any) -> Future[Any]:
        """Calls a method of a `Worker`. Each member runs its calls in order."""

    def close(self) -> None: ...


class LocalCrew:
    """One worker in this process."""

    size = 1

    def __init__(self) -> None:
        from mas.cluster.worker import Worker

        self._worker = Worker()

    def call(self, member: int, method: str, *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(getattr(self._worker, method)(*arguments))
        return future

    def close(self) -> None:
        del self._worker
