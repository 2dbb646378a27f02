"""Barriers of plain Ray calls that do no work, with 500 bytes each way. Takes ACTORS ROUNDS."""

import sys
from time import perf_counter

from benchmarks.peers import answer
from mas.cluster.session import ray_session


class Echo:
    def echo(self, message):
        return message


count, rounds = map(int, sys.argv[1:])
with ray_session(None):
    import ray

    actors, message = [ray.remote(num_cpus=0)(Echo).remote() for _ in range(count)], bytes(500)
    for repeats in (200, rounds):
        began = perf_counter()
        for _ in range(repeats):
            ray.get([actor.echo.remote(message) for actor in actors])
    answer(perf_counter() - began, rounds, [])
