"""Each point's metrics over time, averaged over its trials in a way that does not depend on their order."""

from collections import defaultdict

import numpy as np
import pandas as pd

from mas.engine.sums import digits_of, value_of
from mas.results.metrics import MetricReader, Metrics, ratio


class Series:
    def __init__(self) -> None:
        self._counts: dict[int, tuple[np.ndarray, int]] = {}
        """For points whose trials share a population and are not all in: their counts so far, and how many they are."""
        self._sums: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
        """For points with a population per trial: the digits of each metric's sum, and then its number of trials."""
        self._metrics: dict[int, Metrics] = {}
        self._bin_ends: dict[int, tuple[int, ...]] = {}

    def add(self, point: int, reader: MetricReader, counts: np.ndarray, trials: int, bin_ends: tuple[int, ...]) -> None:
        """`counts` is [counter, bin], summed over `trials` trials."""
        self._bin_ends[point], rounds = bin_ends, np.diff(bin_ends, prepend=0)
        if reader.scenario.resamples:
            metrics = reader.read(counts, rounds)
            values = np.array(list(metrics.values()))
            terms = np.concatenate([digits_of(np.nan_to_num(values)), [~np.isnan(values)]])
            for name, own in zip(metrics, terms.swapaxes(0, 1), strict=True):
                self._sums[point][name] = self._sums[point].get(name, 0) + own
            return
        earlier, earlier_trials = self._counts.pop(point, (0, 0))
        counts, trials = counts + earlier, trials + earlier_trials
        if trials < reader.scenario.trials:
            self._counts[point] = counts, trials
        else:
            self._metrics[point] = reader.read(counts, rounds * trials)

    def frame(self, metrics: list[str]) -> pd.DataFrame:
        """A row for each point and bin; `round` is the bin's last."""
        means = self._metrics | {
            point: {name: ratio(value_of(terms[:-1]), terms[-1]) for name, terms in sums.items()}
            for point, sums in self._sums.items()
        }
        points = sorted(means)
        bins = [len(self._bin_ends[point]) for point in points]
        columns = {
            "point": np.repeat(points, bins),
            "round": np.concatenate([self._bin_ends[point] for point in points]),
        }
        for name in metrics:
            if any(name in means[point] for point in points):
                parts = [
                    means[point].get(name, np.full(size, np.nan)) for point, size in zip(points, bins, strict=True)
                ]
                columns[name] = np.concatenate(parts)
        return pd.DataFrame(columns, copy=False)
