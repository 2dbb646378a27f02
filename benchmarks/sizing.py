"""Measures the bytes behind the sizing tables of docs/cluster.md: in actors, in the coordinator, and across borders."""

import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

import mas
from mas.engine.block.block import Block
from mas.engine.plan.shards import even_shards
from mas.engine.plan.study import Study

AGENTS = 250_000


def traced(make: Callable[[], Any]) -> tuple[Any, int]:
    """What `make` returns, and the bytes that it holds."""
    before = tracemalloc.get_traced_memory()[0]
    return make(), tracemalloc.get_traced_memory()[0] - before


def study_of(topology: dict[str, Any], schedule: str = "sync", recorded: int = 0) -> Study:
    settings = {"topology": topology, "schedule": schedule, "trials": 1, "record.trials": recorded}
    return Study(mas.load("ipd_triangle", settings))


def held(agents: int, degree: int, schedule: str, recorded: int) -> list[int]:
    study, coordinator = traced(lambda: study_of({"kind": "ring", "n": agents, "k": degree}, schedule, recorded))
    batch, population = study.batch(np.arange(1))
    blocks, actors = traced(lambda: [Block(batch, part) for part in even_shards(population, 2)])
    return [actors, coordinator, sum(array.nbytes for block in blocks for array in block.save().values())]


def sizing():
    yield "schedule", "recorded trials", "held in", "per agent", "per edge"
    for schedule, recorded in (("sync", 0), ("sync", 1), ("async", 0)):
        held(100, 4, schedule, recorded)  # Imports and kernels are not part of it.
        tracemalloc.start()
        sparse, dense = (np.array(held(AGENTS, degree, schedule, recorded)) / AGENTS for degree in (4, 8))
        tracemalloc.stop()
        per_edge = (dense - sparse) / 2
        for place, agent, edge in zip(
            ("actors", "coordinator", "checkpoint"), sparse - 2 * per_edge, per_edge, strict=True
        ):
            yield schedule, recorded, place, f"{agent:.0f} B", f"{edge:z.0f} B"


def borders():
    yield "graph, in 8 shards", "actions across borders in a sync round"
    for topology in ({"kind": "lattice", "side": 500}, {"kind": "barabasi_albert", "n": AGENTS, "m": 2}):
        parts = even_shards(study_of(topology).population(0), 8)
        shown = sum(border.ghosts.stop - border.ghosts.start for part in parts for border in part.borders)
        yield topology["kind"], f"{shown:,}"
