"""Whether a metric is still on its way somewhere within the measured rounds."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mas.results.intervals import half_width

if TYPE_CHECKING:
    from mas.results.results import Results

FEWEST_BINS = 4
FEWEST_FOR_A_CURVE = 8
SMALLEST_CHANGE = 0.002
SMALLEST_RELATIVE_CHANGE = 0.01
CONFIDENCE = 0.995
"""On one side."""
STRETCHES = 12


def drift(results: "Results", metrics: list[str]) -> pd.DataFrame:
    """A row for each point and metric that drifts, with its means over the two halves of the measured rounds."""
    series, rows = results.series, []
    metrics = [name for name in metrics if name in series]
    by_point = results.trials.groupby("point")[metrics]
    count, sd = by_point.count().to_numpy(), by_point.std().to_numpy()
    error = sd / np.sqrt(np.maximum(count, 1))
    margin = half_width(sd, count)
    # Unless the halves are opposed, their difference has at most twice the standard error of their mean.
    between_trials = 2 * stdtrit(count - 1.0, CONFIDENCE) * error
    ends, values = series["round"].to_numpy(), series[metrics].to_numpy(float)
    bounds = np.searchsorted(series["point"].to_numpy(), np.arange(len(count) + 1))
    for point in range(len(count) if metrics else 0):
        start, stop = bounds[point : point + 2]
        first = results.settings.windows[point][0]
        bins = values[start + np.searchsorted(np.append(0, ends[start:stop]), first - 1) : stop]
        if len(bins) < FEWEST_BINS:
            continue
        early, late = bins[: len(bins) // 2].mean(axis=0), bins[len(bins) // 2 :].mean(axis=0)
        by_chance = np.fmin(between_trials[point], _by_wobbling(bins))
        worth_saying = np.fmax(margin[point] / 4, np.maximum(SMALLEST_RELATIVE_CHANGE * abs(late), SMALLEST_CHANGE))
        drifts = abs(late - early) > np.maximum(by_chance, worth_saying)
        rows += [(point, metrics[index], early[index], late[index]) for index in np.flatnonzero(drifts)]
    return pd.DataFrame(rows, columns=["point", "metric", "first_half", "second_half"])


def _by_wobbling(bins: np.ndarray) -> np.ndarray | float:
    """How far apart the halves could get by chance, judging by the series' wobble about a smooth curve.

    This needs no second trial.
    """
    if len(bins) < FEWEST_FOR_A_CURVE:
        return np.nan
    length = max(len(bins) // STRETCHES, 1)
    count = len(bins) // length
    stretches = bins[len(bins) % length :].reshape(count, length, -1).mean(axis=1)
    parabola = np.vander(np.linspace(-1, 1, count), 3)
    wobble = stretches - parabola @ (np.linalg.pinv(parabola) @ stretches)
    squares = (wobble**2).sum(axis=0)
    # Fitting three terms to a short series hides some of its memory, which 6 / count puts back.
    memory = np.clip((wobble[1:] * wobble[:-1]).sum(axis=0) / np.maximum(squares, 1e-300) + 6 / count, 0, 0.8)
    variance = squares / (count - 3) * (1 + memory) / (1 - memory)
    return stdtrit(count - 3, CONFIDENCE) * 2 * np.sqrt(variance / count)
