"""What the printed summary and the report both say about a run."""

import math
from typing import Any

from mas.results.results import Results

ALL_EXCLUDED = "missing: no trial earned a bonus before the measured rounds"
FALSE_ALARMS = 0.02
"""The share of a sweep's points that may seem to drift by chance alone."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def number(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.3f}" if abs(value) < 1e6 else f"{value:.4g}"


def estimate(row: Any, metric: str) -> str:
    """A summary row's mean, with its 95% interval."""
    mean, margin = row[metric], row[f"{metric}_ci95"]
    if row["trials"] == 0:
        return ALL_EXCLUDED
    return number(mean) if math.isnan(margin) else f"{number(mean)} ± {number(margin)}"


def bound_remark(results: Results) -> str | None:
    bounds = results.bounds.dropna().drop_duplicates().sort_values(["bonus", "alpha"], ascending=[False, True])
    if bounds.empty:
        return None
    ends = bounds.drop_duplicates("bonus").iloc[[0, -1]].drop_duplicates()
    values = " down to ".join(f"{bonus:.3g} at α={alpha:g}" for alpha, bonus in ends.itertuples(index=False))
    return f"Moriyama's bound for two agents is a bonus of {values}."


def drift_remark(results: Results) -> str | None:
    drift, points = results.drift, len(results.summary)
    if (drift := drift[drift.groupby("metric")["point"].transform("size") > FALSE_ALARMS * points]).empty:
        return None
    metric = min(drift["metric"], key=results.main_metrics.index)
    own = drift[drift["metric"] == metric]
    worst = own.loc[(own["second_half"] - own["first_half"]).abs().idxmax()]
    change = f"{number(worst['first_half'])} in the first half of the measured rounds, {number(worst['second_half'])}"
    where = f" at {len(own):,} of {points:,} points, at worst" if points > 1 else ""
    over = " (over all trials)" * bool(results.summary["trials_excluded"][worst["point"]])
    return f"{metric} is still drifting{where}: {change} in the second{over}."


def remarks(results: Results) -> list[str]:
    return [remark for remark in (drift_remark(results), bound_remark(results)) if remark]
