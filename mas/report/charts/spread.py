"""How trials differ. Many outcomes are all or nothing, which a mean hides."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.ticker import MaxNLocator, PercentFormatter

from mas.report.points import checked_point
from mas.report.style import COLOURS, INK, Chart, NothingToDraw, error_bars, literal, plain_numbers
from mas.report.wording import chosen, label_of, point_name
from mas.results.metric_kinds import is_share
from mas.results.remarks import estimate, number
from mas.results.results import Results

BINS = 50
MOST_ROWS = 16
MOST_COLUMNS = 200
ROUNDING = 1e-12
LEFT_OUT = "#B8C1CC"


def spread(results: Results, metric: str | None = None, point: int | None = None) -> Chart:
    metric, trials = chosen(metric, results.metrics, results.headline), results.trials
    trials = trials.loc[np.isfinite(trials[metric]), ["point", "included", metric]]
    if point is not None:
        trials = trials[trials["point"] == checked_point(results, point)]
    if not trials["point"].duplicated().any():
        raise NothingToDraw("a spread needs at least two trials")
    points, edges = trials["point"].unique(), _edges(trials[metric], is_share(metric))
    draw = _histogram if len(points) == 1 else _ridges if len(points) <= MOST_ROWS else _columns
    chart = draw(results, trials, metric, edges)
    chart.heading = "The spread over trials"
    return chart


def _edges(values: pd.Series, is_share: bool) -> np.ndarray:
    low, high = values.min(), values.max()
    if high - low <= ROUNDING * max(abs(low), abs(high)):
        # Trials that agree get one thin bar, centred on their value.
        width = (1 if is_share else abs(low) or 1) / BINS
        edges = low + width * (np.arange(-BINS, BINS + 2) - 0.5)
        return edges[(-width < edges) & (edges < 1 + width)] if is_share else edges
    # A narrow spread would be a single bar on the whole range of a share.
    if is_share and high - low > 0.25:
        return np.linspace(0, 1, BINS + 1)
    return np.linspace(low, high, int(np.clip(2 * np.sqrt(len(values)), 8, BINS)) + 1)


def _histogram(results: Results, trials: pd.DataFrame, metric: str, edges: np.ndarray) -> Chart:
    point = trials["point"].iloc[0]
    low, middle, high = map(number, trials[metric].quantile([0, 0.5, 1]))
    row = results.summary.iloc[point]
    extent = f"are all {low}" if low == high else f"run from {low} to {high}, and their median is {middle}"
    chart = Chart("", f"The {len(trials):,} trials {extent}.", 2.3)
    axes = chart.subplots()
    key: dict[str, Any] = {}
    for rows, colour, name in ((trials, LEFT_OUT, "left out"), (trials[trials["included"]], COLOURS[0], "trials")):
        if len(rows) and (name == "trials" or not trials["included"].all()):
            key[name] = axes.stairs(np.histogram(rows[metric], edges)[0], edges, fill=True, color=colour)
    if row["trials"]:
        margin = np.nan_to_num(error_bars(row, metric))
        marker = axes.errorbar(row[metric], 1.04 * axes.get_ylim()[1], xerr=margin, fmt="o", color=INK, capsize=2, lw=1)
        key[f"mean and 95% interval, {estimate(row, metric)}"] = marker
    axes.set(xlabel=literal(label_of(metric)), ylabel="trials", title=literal(point_name(results, point), 80))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.yaxis.set_major_formatter(plain_numbers())
    chart.panel_key(axes, list(key.values()), list(key), loc="lower right", bbox_to_anchor=(1, 1), ncols=3)
    return chart


def _ridges(results: Results, trials: pd.DataFrame, metric: str, edges: np.ndarray) -> Chart:
    points = trials["point"].unique()
    caption = "A histogram of the trials at each point, each scaled to its tallest bar, over the mean and 95% interval."
    chart = Chart("", caption + " Grey trials are left out." * (not trials["included"].all()), 0.7 + 0.45 * len(points))
    axes = chart.subplots()
    for place, (_, rows) in enumerate(trials.groupby("point")):
        every, kept = (np.histogram(part[metric], edges)[0] for part in (rows, rows[rows["included"]]))
        for counts, colour in ((every, LEFT_OUT), (kept, COLOURS[0])):
            axes.stairs(0.65 * counts / every.max() - place, edges, baseline=-place, fill=True, color=colour, lw=0)
    means, places = results.summary.iloc[points], -np.arange(len(points))
    axes.errorbar(means[metric], places - 0.12, xerr=error_bars(means, metric), fmt="o", color=INK, linewidth=1)
    axes.set_yticks(places, [literal(point_name(results, point), 36, 2) for point in points])
    axes.set(xlabel=literal(label_of(metric)), ylim=(places[-1] - 0.35, 0.75))
    axes.use_sticky_edges = False
    axes.margins(x=0.02)
    return chart


def _columns(results: Results, trials: pd.DataFrame, metric: str, edges: np.ndarray) -> Chart:
    if (trials := trials[trials["included"]]).empty:
        raise NothingToDraw("every trial was left out")
    means = results.summary[metric].dropna().sort_values(kind="stable")
    ranks = pd.Series(np.arange(len(means)), means.index)[trials["point"]]
    columns = np.linspace(0, len(means), min(len(means), MOST_COLUMNS) + 1)
    counts = np.histogram2d(trials[metric], ranks + 0.5, (edges, columns))[0]
    caption = "Each column is a histogram of trials. Where the colour lies far from the line, few trials are average."
    chart = Chart("", caption, 3.0)
    axes, extent = chart.subplots(), (0, len(means), edges[0], edges[-1])
    look: dict[str, Any] = {"origin": "lower", "aspect": "auto", "cmap": "Blues", "norm": PowerNorm(0.5, 0, 1)}
    shares = np.where(counts, counts / np.maximum(counts.sum(axis=0), 1), np.nan)
    image = axes.imshow(shares, extent=extent, interpolation="nearest", **look)
    line = axes.plot(np.arange(len(means)) + 0.5, means, color=COLOURS[1])
    axes.set(xlabel="points of the sweep, in order of their mean", ylabel=literal(label_of(metric), 36, 2))
    axes.grid(False)
    chart.panel_key(axes, line, ["mean"], loc="lower right", bbox_to_anchor=(1, 1))
    chart.scale(image, label="share of trials", format=PercentFormatter(1, 0))
    return chart
