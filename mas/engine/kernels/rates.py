"""Parameters that change from round to round."""

import math
from collections.abc import Callable

from mas.compiler.hints import apart
from mas.engine.kernels.dice import setting_limits
from mas.engine.kernels.reward_tables import setting_rewards
from mas.engine.kernels.spans import by_role
from mas.engine.memory import BlockMemory, CohortMemory
from mas.engine.plan.spec import KernelSpec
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


def _rate(cohort: CohortMemory, rate: int, at: int, round_: int) -> float:
    elapsed, width, source = float(max(round_ - 1, 0)), cohort.width, rate * TERMS * cohort.width + at
    start, log_decay, least = cohort.rates[source], cohort.rates[source + width], cohort.rates[source + 2 * width]
    end, over = cohort.rates[source + 3 * width], cohort.rates[source + 4 * width]
    value = start * exp(elapsed * log_decay) + (end - start) * (elapsed / over)
    return end if elapsed >= over else max(value, least)


def load_window(block: BlockMemory, first_lane: int) -> None:
    """Where parameters are shared, makes those of a window's sweep point the current ones."""
    for index in range(block.cohort_count):
        cohort = block.cohorts[index]
        for row in range(cohort.parameter_rows):
            cohort.parameters[row] = cohort.settings[row * cohort.width + first_lane]


def refreshing(spec: KernelSpec) -> Callable[[BlockMemory, int, int, int, bool], None]:
    """Brings the rates, and the limits and rewards that follow from them, to a round."""
    has_rates, shared, is_async = spec.has_rates, spec.shares_parameters, spec.schedule == "async"
    set_limits = by_role(list(map(setting_limits, spec.roles)))
    set_rewards = by_role(list(map(setting_rewards, spec.roles)))

    @apart
    def refresh(block: BlockMemory, first_lane: int, last_lane: int, round_: int, is_first: bool) -> None:
        for index in range(block.cohort_count):
            cohort = block.cohorts[index]
            last = first_lane + 1 if shared else last_lane + (cohort.pack - 1) * block.lanes
            if has_rates:
                for rate in range(cohort.rate_count):
                    row = cohort.rate_rows[rate]
                    for at in range(first_lane, last):
                        cohort.parameters[row if shared else row * cohort.width + at] = _rate(cohort, rate, at, round_)
            set_limits(block, cohort, first_lane, last)
            # A whole round's rewards are tabulated only where no rate changes them.
            if is_first or is_async:
                set_rewards(block, cohort, first_lane, last)

    return refresh
