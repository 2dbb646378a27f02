"""Workers as Ray actors."""

from concurrent.futures import Future
from typing import Any

import ray

from mas.cluster.worker import Worker


@ray.remote
class Actor(Worker):
    def __init__(self) -> None:
        super().__init__(ray.util.get_node_ip_address(), ray.get_runtime_context().get_node_id())


class RayCrew:
    def __init__(self, size: int) -> None:
        self.size = size
        # Actors that together ask for more CPUs than there are would wait for ever.
        cpus = 1 if size <= ray.available_resources().get("CPU", 0) else 0
        self._actors = [Actor.options(num_cpus=cpus).remote() for _ in range(size)]  # type: ignore[attr-defined]

    def call(self, member: int, method: str, *arguments: Any) -> Future[Any]:
        return getattr(self._actors[member], method).remote(*arguments).future()

    def close(self) -> None:
        for actor in self._actors:
            ray.kill(actor)
