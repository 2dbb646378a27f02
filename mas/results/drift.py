"""Whether a metric is still on its way somewhere within the measured rounds."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import stdtrit

if TYPE_CHECKING:
    from mas.results.results import Results

FEWEST_BINS = 4
FEWEST_FOR_STEPS = 8
SMALLEST_CHANGE = 0.005
"""As a share of the metric's size, or of 1 if it is smaller."""
CONFIDENCE = 0.995
"""On one side. Both estimates of chance err high, so false alarms are rarer than this says."""
STRETCHES = 12


def drift(results: "Results", metrics: list[str]) -> pd.DataFrame:
    """A row for each point and metric that drifts, with its means over the two halves of the measured rounds."""
    series, rows = results.series, []
    metrics = [name for name in metrics if name in series]
    by_point = results.trials.groupby("point")[metrics]
    count, sd = by_point.count().to_numpy(), by_point.std().to_numpy()
    # Unless the halves are opposed, their difference has at most twice the standard error of their mean.
    between_trials = 2 * stdtrit(count - 1.0, CONFIDENCE) * sd / np.sqrt(np.maximum(count, 1))
    ends, values = series["round"].to_numpy(), series[metrics].to_numpy(float)
    bounds = np.searchsorted(series["point"].to_numpy(), np.arange(len(count) + 1))
    for point in range(len(count) if metrics else 0):
        start, stop = bounds[point : point + 2]
        first = results.settings.rounds(point)[0]
        bins = values[start + np.searchsorted(np.append(0, ends[start:stop]), first - 1) : stop]
        if len(bins) < FEWEST_BINS:
            continue
        early, late = bins[: len(bins) // 2].mean(axis=0), bins[len(bins) // 2 :].mean(axis=0)
        by_chance = np.fmin(between_trials[point], _by_wandering(bins))
        drifts = abs(late - early) > np.maximum(by_chance, SMALLEST_CHANGE * np.maximum(abs(late), 1))
        rows += [(point, metrics[index], early[index], late[index]) for index in np.flatnonzero(drifts)]
    return pd.DataFrame(rows, columns=["point", "metric", "first_half", "second_half"])


def _by_wandering(bins: np.ndarray) -> np.ndarray | float:
    """How far apart the halves of a random walk get, if it is as rough as the series. This needs no second trial."""
    if len(bins) < FEWEST_FOR_STEPS:
        return np.nan
    # Bin by bin, a bend in the series hardly counts as roughness; over longer stretches, quick noise hardly does.
    length = max(len(bins) // STRETCHES, 1)
    stretches = bins[len(bins) % length :].reshape(len(bins) // length, length, -1).mean(axis=1)
    fine, coarse = (
        stdtrit(len(part) * 2 / 3, CONFIDENCE) * np.sqrt(np.mean(np.diff(part, 2, axis=0) ** 2, axis=0) * len(part) / 3)
        for part in (bins, stretches)
    )
    return np.minimum(fine / np.sqrt(2), coarse)
