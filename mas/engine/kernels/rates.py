"""Parameters that change from round to round."""

import math

from mas.engine.buffers import BlockMemory, CohortMemory
from mas.engine.design import Design
from mas.engine.hints import apart
from mas.engine.kernels.choosing import setting_odds
from mas.engine.kernels.spans import Phase, by_role
from mas.rules.maths import exp, log
from mas.rules.parameters import Decay, Linear

TERMS = 5


def terms(rate: float | Decay | Linear) -> tuple[float, float, float, float, float]:
    """One form for all: start, the logarithm of the decay, the least value, the end, and the rounds until then."""
    if isinstance(rate, Decay):
        return rate.start, log(rate.decay), rate.min, rate.start, math.inf
    if isinstance(rate, Linear):
        return rate.start, 0.0, -math.inf, rate.end, rate.over
    return rate, 0.0, -math.inf, rate, math.inf


def _set_rates(cohort: CohortMemory, first: int, last: int, round_: int) -> None:
    elapsed, width = float(max(round_ - 1, 0)), cohort.width
    for rate in range(cohort.rate_count):
        source, target = rate * TERMS * width, cohort.rate_rows[rate] * width
        for at in range(first, last):
            start, log_decay = cohort.rates[source + at], cohort.rates[source + width + at]
            least, end = cohort.rates[source + 2 * width + at], cohort.rates[source + 3 * width + at]
            over = cohort.rates[source + 4 * width + at]
            value = start * exp(elapsed * log_decay) + (end - start) * (elapsed / over)
            cohort.parameters[target + at] = end if elapsed >= over else max(value, least)


def refreshing(design: Design) -> Phase:
    """Brings the rates, and the odds that follow from them, to a round."""
    has_rates, set_odds = design.has_rates, by_role(list(map(setting_odds, design.roles)))

    @apart
    def refresh(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
        for index in range(block.cohort_count):
            cohort = block.cohorts[index]
            last = last_lane + (cohort.pack - 1) * block.lanes
            if has_rates:
                _set_rates(cohort, first_lane, last, round_)
            set_odds(block, cohort, first_lane, last)

    return refresh
