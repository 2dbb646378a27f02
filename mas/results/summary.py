"""Means over trials, with their spread."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def half_width(sd: np.ndarray, count: np.ndarray) -> np.ndarray:
    """Of the 95% interval of a mean, by Student's t. NaN for fewer than two trials."""
    return stdtrit(count - 1.0, 0.975) * sd / np.sqrt(np.maximum(count, 1))


def summarise(swept: pd.DataFrame, trials: pd.DataFrame, metrics: list[str]) -> pd.DataFrame:
    point, included, points = trials["point"].to_numpy(), trials["included"].to_numpy(), len(swept)
    kept = np.bincount(point[included], minlength=points)
    columns = {"trials": kept, "trials_excluded": np.bincount(point) - kept}
    for name in metrics:
        by_point = trials[name].where(included).groupby(point)
        sd = by_point.std().to_numpy()
        columns |= {name: by_point.mean().to_numpy(), f"{name}_sd": sd}
        columns[f"{name}_ci95"] = half_width(sd, by_point.count().to_numpy())
    return pd.concat([swept, pd.DataFrame(columns)], axis=1)
