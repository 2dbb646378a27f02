"""Takes over an unfinished run in format 1."""

import logging
import zlib
from collections.abc import Iterator
from itertools import groupby
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from mas.engine.block.snapshot import Snapshot
from mas.engine.plan.study import Study
from mas.results import migration
from mas.results.checkpoint import Checkpoint
from mas.results.fingerprints import changed
from mas.rules.base import Section
from mas.scenario.coherence import rules_of

CHECKED_GRAPHS = 100


def upgrade(checkpoint: Checkpoint, study: Study) -> str | None:
    """Gives the reason, if the run has to start again."""
    if (checkpoint.paused or checkpoint.has_finished) and (reason := migration.changed_by_a_fix(study)):
        logging.getLogger("mas").warning("Starting again at round 1, since a fix has changed the numbers: %s", reason)
        checkpoint.clear()
        return reason

    def upgraded(rows: np.ndarray, arrays: Snapshot, round_: int | None) -> Snapshot:
        return migration.upgraded(arrays, *study.batch(rows), round_)

    checkpoint.rewrite(upgraded)
    return None


def check_study(digests: dict[str, int], study: Study) -> None:
    """Against the digests of that format: a CRC of the graphs, and one of the code of each rule from a notebook."""
    if digests["the graph"] not in _graph_digests(study):
        raise changed("the graph")
    for rule in {type(rule) for point in study.points for _, rule in rules_of(point.scenario)}:
        own = [base for base in rule.__mro__ if issubclass(base, Section) and not _is_from_a_file(base)]
        methods = [getattr(value, "__func__", value) for base in own for value in vars(base).values()]
        code = [_code(method, set()) for method in methods if isinstance(method, FunctionType)]
        name, digest = f"the rule {rule.__name__}", zlib.crc32(repr(code).encode())
        if digests.get(name, digest) != digest:
            raise changed(name)


def _graph_digests(study: Study) -> Iterator[int]:
    """A graph went in once for each set of points that shared a kernel, which may have been more or fewer than now."""
    graphs = [study.graph(point_set.points[0]) for point_set in study.point_sets[:CHECKED_GRAPHS]]
    yield _crc(graphs)
    distinct = [next(equal) for _, equal in groupby(graphs, key=lambda graph: graph.digest)]
    for repeats in range(1, min(len(study.points), CHECKED_GRAPHS) + 1):
        yield _crc([graph for graph in distinct for _ in range(repeats)][:CHECKED_GRAPHS])


def _crc(graphs: list[Any]) -> int:
    crc = 0
    for graph in graphs:
        crc = zlib.crc32(np.ascontiguousarray(graph.edges, np.int32).data, crc)
    return crc


def _is_from_a_file(rule: type) -> bool:
    return rule.__module__.startswith("mas.") or getattr(rule, "is_from_plugin", False)


def _code(function: FunctionType, seen: set[Any]) -> list[Any]:
    """Its instructions, and the numbers and helpers of its own module that it names, without file or line."""
    seen.add(function)
    parts: list[Any] = [_instructions(function.__code__)]
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    for value in (*named, *(cell.cell_contents for cell in function.__closure__ or ())):
        if isinstance(value, int | float):
            parts.append(value)
        elif isinstance(value, FunctionType) and value.__module__ == function.__module__ and value not in seen:
            parts.append(_code(value, seen))
    return parts


def _instructions(code: Any) -> Any:
    if isinstance(code, CodeType):
        return [code.co_code, code.co_names, list(map(_instructions, code.co_consts))]
    return sorted(map(repr, code)) if isinstance(code, frozenset) else code
