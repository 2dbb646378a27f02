"""Each point's metrics over time, averaged over its trials in a way that does not depend on their order."""

from collections import defaultdict

import numpy as np
import pandas as pd

from mas.results.metrics import MetricReader, Metrics


class Series:
    def __init__(self) -> None:
        self._counts: dict[int, tuple[np.ndarray, int]] = {}
        """For points whose trials share a graph and are not all in: their counts so far, and how many they are."""
        self._sums: dict[int, dict[str, np.ndarray]] = defaultdict(dict)
        """For points with a graph per trial: each metric's whole part, fraction and number of trials."""
        self._metrics: dict[int, Metrics] = {}
        self._bin_ends: dict[int, tuple[int, ...]] = {}

    def add(self, point: int, reader: MetricReader, counts: np.ndarray, trials: int, bin_ends: tuple[int, ...]) -> None:
        """`counts` is [counter, bin], summed over `trials` trials."""
        self._bin_ends[point], rounds = bin_ends, np.diff(bin_ends, prepend=0)
        if reader.scenario.resamples and reader.scenario.trials > 1:
            for name, values in reader.read(counts, rounds).items():
                whole = np.floor(values)
                exact = np.array([whole, np.rint((values - whole) * 2**32), np.ones_like(whole)])
                self._sums[point][name] = self._sums[point].get(name, 0) + exact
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
            point: {name: (whole + fraction / 2**32) / trials for name, (whole, fraction, trials) in sums.items()}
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
