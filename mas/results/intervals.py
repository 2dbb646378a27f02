"""95% intervals of means over trials.

Student's interval misses when a rare trial collapses, since most samples hold none and so look certain. Each end
therefore allows for half a trial more, far out on its own side.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtrit

TAIL = 0.025
UNSEEN_TRIALS = 0.5
"""As in Jeffreys' prior."""
FEW_AGENTS = 10
"""So many may all go to an extreme together."""
CROWD = 1000
"""A mean over so many agents gets Student's interval."""


class Scale(NamedTuple):
    """What is known of a metric beyond the sample. Each field is a number, or an array with one for each mean."""

    least: Any
    most: Any
    agents: Any = 1
    """How many agents one trial's value is a mean over."""
    is_limit: Any = True
    """Whether the ends are all that is possible, and not only all that was seen."""


SHARE = Scale(0.0, 1.0)


def half_width(sd: Any, count: Any) -> Any:
    """Of the 95% interval of a mean, by Student's t. NaN for fewer than two trials."""
    return stdtrit(count - 1.0, 1 - TAIL) * sd / np.sqrt(np.maximum(count, 1))


def estimates(values: pd.Series, by: Any, scale: Scale, may_be_binary: bool = True) -> pd.DataFrame:
    """The `count`, `mean`, `sd`, `low` and `high` of the values that are not NaN, with a row for each key of `by`."""
    groups = values.groupby(by)
    table = groups.agg(count="count", sd="std")
    # Added up exactly, since the last bit of pandas' own mean differs between its versions.
    in_order = values.fillna(0).to_numpy(float)[np.argsort(groups.ngroup().to_numpy(), kind="stable")]
    sums = [math.fsum(own.data) for own in np.split(in_order, np.cumsum(groups.size().to_numpy())[:-1])]
    table.insert(1, "mean", sums / table["count"])
    count, mean, sd = table.to_numpy(float).T
    margin = half_width(sd, count)
    reach = np.where(np.less(scale.agents, CROWD), FEW_AGENTS / np.maximum(scale.agents, FEW_AGENTS), np.nan)
    with np.errstate(all="ignore"):
        low = np.fmin(mean - margin, _end(count, mean, sd, scale, mean + reach * (scale.least - mean), TAIL))
        high = np.fmax(mean + margin, _end(count, mean, sd, scale, mean + reach * (scale.most - mean), 1 - TAIL))
    low, high = np.where(scale.is_limit, np.clip([low, high], scale.least, scale.most), [low, high])
    if may_be_binary:
        # A crowd's trials that all agree are no coin's tosses: its agents have settled the matter.
        is_binary = (values.isin((0, 1)).groupby(by).sum() == count) & ((sd > 0) | np.less(scale.agents, CROWD))
        low[is_binary], high[is_binary] = jeffreys(np.rint(mean * count)[is_binary], count[is_binary])
    # Rounding may leave a mean just outside its limits.
    low, high = np.where(count > 1, [np.minimum(low, mean), np.maximum(high, mean)], np.nan)
    return table.assign(low=low, high=high)


def jeffreys(ones: np.ndarray, count: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    low, high = (betaincinv(ones + 0.5, count - ones + 0.5, chance) for chance in (TAIL, 1 - TAIL))
    return np.where(ones == 0, 0, low), np.where(ones == count, 1, high)


def _end(count: Any, mean: Any, sd: Any, scale: Scale, unseen: Any, chance: float) -> np.ndarray:
    """A quantile of the mean under Dirichlet weights, by the Beta distribution with the same two moments."""
    span, weight = np.subtract(scale.most, scale.least), count + UNSEEN_TRIALS
    gap = (unseen - mean) / span
    centre = (mean - scale.least) / span + gap * UNSEEN_TRIALS / weight
    squares = (count - 1) * (sd / span) ** 2 + gap**2 * count * UNSEEN_TRIALS / weight
    concentration = centre * (1 - centre) * weight * (weight + 1) / squares - 1
    return scale.least + span * betaincinv(centre * concentration, (1 - centre) * concentration, chance)
