"""Estimates of the bytes that a run holds at its peak. `python -m benchmarks footprint` compares them with runs."""

from collections.abc import Callable

from mas.engine.plan.counters import Counters
from mas.engine.plan.point_sets import PointSet
from mas.engine.plan.study import Study


def lane_bytes(point_set: PointSet) -> int:
    counters = Counters.of(point_set.spec, point_set.scenario.game).rows
    return 8 * point_set.table_entries + 40 * point_set.slots + 16 * counters


def run_bytes(study: Study, blocks: int, lanes_of: Callable[[PointSet], int]) -> int:
    return max(blocks * lanes_of(each) * lane_bytes(each) for each in study.point_sets)
