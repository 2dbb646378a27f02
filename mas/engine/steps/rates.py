"""Parameters that change from round to round."""

import math

from mas.engine.memory import BlockMemory, GroupMemory
from mas.rules.maths import exp, log
from mas.rules.parameters import Decay, Linear

START, LOG_DECAY, LEAST, END, OVER, TERMS = range(6)


def terms(rate: float | Decay | Linear) -> tuple[float, float, float, float, float]:
    """One form for all."""
    if isinstance(rate, Decay):
        return rate.start, log(rate.decay), rate.min, rate.start, math.inf
    if isinstance(rate, Linear):
        return rate.start, 0.0, -math.inf, rate.end, rate.over
    return rate, 0.0, -math.inf, rate, math.inf


def set_group_rates(group: GroupMemory, points: range, round_: int) -> None:
    elapsed, rates, stride = float(max(round_ - 1, 0)), group.rates, group.points
    for rate in range(group.rate_count):
        first, step = group.rate_places[2 * rate], group.rate_places[2 * rate + 1]
        for point in points:
            own = rate * TERMS * stride + point
            start, end, over = rates[own + START * stride], rates[own + END * stride], rates[own + OVER * stride]
            value = start * exp(elapsed * rates[own + LOG_DECAY * stride]) + (end - start) * (elapsed / over)
            group.parameters[first + step * point] = end if elapsed >= over else max(value, rates[own + LEAST * stride])


def points_of(block: BlockMemory, lanes: range) -> range:
    return range(block.point_of[lanes.start], block.point_of[lanes.stop - 1] + 1)


def set_rates(block: BlockMemory, lanes: range, round_: int) -> None:
    for index in range(block.group_count):
        set_group_rates(block.groups[index], points_of(block, lanes), round_)
