"""A metric across a sweep: lines, dots or heat maps, in small multiples."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mas.report.grid import Grid, evenly, is_scale, swept_path, varying
from mas.report.style import FAINT, MUTED, Chart, NothingToDraw, literal, log_axis, plain_numbers
from mas.report.wording import chosen, is_share, label_of, path_name, value_name
from mas.results.results import Results

MOST_MARKERS = 30
MOST_NAMES = 40


def sweep(results: Results, metric: str | None = None, x: str | None = None) -> Chart:
    if not (paths := varying(results)):
        raise NothingToDraw("these results have no sweep")
    metric, x = chosen(metric, results.metrics, results.headline), swept_path(results, x, paths)
    grid = Grid(results, results.summary, [path for path in paths if path != x])
    chart = (_lines if is_scale(results, x) else _dots)(results, grid, metric, x)
    chart.heading = f"{label_of(metric)}, by {path_name(results, x)}"
    return chart


def _means(results: Results, shown_as: str) -> str:
    if results.summary["trials"].max() < 2:
        return "One trial at each point, so there are no intervals."
    return f"Means over trials; {shown_as} are 95% intervals."


def _lines(results: Results, grid: Grid, metric: str, x: str) -> Chart:
    chart, values = grid.chart("", _means(results, "the bands")), np.unique(results.summary[x])
    bounds = results.bounds["bonus"] if x.endswith("shaping.bonus") else pd.Series()
    has_bound = bounds.nunique() == 1 and values[0] < bounds.max() < values[-1]
    for axes, rows in grid.panels(chart, path_name(results, x), label_of(metric)):
        for _, line, look in grid.lines(rows.sort_values(x)):
            mean, margin, many = line[metric], line[f"{metric}_ci95"], len(line) > 1000
            band = line[x], mean - margin, mean + margin
            axes.fill_between(*band, color=look["color"], alpha=0.18, linewidth=0, rasterized=many)
            look["marker"] *= len(line) <= MOST_MARKERS
            axes.plot(line[x], mean, **look, rasterized=many)
        if has_bound and bounds[rows.index].notna().any():
            axes.axvline(bounds.max(), color=MUTED, linewidth=0.8, linestyle="--")
            place = {"xycoords": ("data", "axes fraction"), "xytext": (-2, -2), "textcoords": "offset points"}
            words: dict[str, Any] = {"rotation": 90, "ha": "right", "va": "top", "color": MUTED, "fontsize": 6.5}
            axes.annotate("Moriyama's bound", (bounds.max(), 1), **words | place)
        if is_share(metric):
            axes.set_ylim(-0.02, 1.02)
        if _is_geometric(values):
            log_axis(axes, values[0], values[-1], grid.columns)
        axes.xaxis.set_major_formatter(plain_numbers())
    chart.caption += " The dashed line is Moriyama's bound for two agents." * bool(has_bound)
    grid.key(chart)
    return chart


def _is_geometric(values: np.ndarray) -> bool:
    """Whether they lie more evenly on a logarithmic axis."""
    if values[0] <= 0 or values[-1] < 10 * values[0]:
        return False
    linear, logarithmic = np.diff(values), np.diff(np.log(values))
    return bool(logarithmic.std() / logarithmic.mean() < linear.std() / linear.mean())


def _dots(results: Results, grid: Grid, metric: str, x: str) -> Chart:
    names, lines = pd.Index(results.summary[x].unique()), len(grid.values)
    height = np.clip(0.4 + len(names) * (0.3 + 0.05 * lines), 1.0, 8.0)
    chart = grid.chart("", _means(results, "the bars"), height)
    for axes, rows in grid.panels(chart, label_of(metric), path_name(results, x)):
        for index, line, look in grid.lines(rows):
            places = names.get_indexer(line[x]) + 0.6 * ((index + 0.5) / lines - 0.5)
            look |= {"marker": look["marker"] or "o", "markersize": 5, "linestyle": ""}
            axes.errorbar(line[metric], places, xerr=line[f"{metric}_ci95"], **look)
        ticks = evenly(range(len(names)), MOST_NAMES)
        axes.set_yticks(ticks, [literal(value_name(names[tick]), 28, 2) for tick in ticks])
        axes.set_ylim(len(names) - 0.5, -0.5)
        if is_share(metric):
            axes.set_xlim(-0.02, 1.02)
    grid.key(chart, linestyle="", markersize=5)
    return chart


def heatmap(results: Results, metric: str | None = None, x: str | None = None, y: str | None = None) -> Chart:
    if len(paths := varying(results)) < 2:
        raise NothingToDraw("a heat map needs a sweep of two paths or more")
    metric, summary = chosen(metric, results.metrics, results.headline), results.summary
    taken = y and swept_path(results, y, paths)
    x = swept_path(results, x, [path for path in paths if path != taken])
    y = swept_path(results, y, [path for path in paths if path != x])
    grid = Grid(results, summary, [path for path in paths if path not in (x, y)], lines=False)
    margin = summary[f"{metric}_ci95"].max()
    caption = "One trial at each point." if np.isnan(margin) else f"Means; the widest 95% interval is ±{margin:.3f}."
    caption += " Grey cells have no value." * bool(summary[metric].isna().any())
    chart = grid.chart(f"{label_of(metric)}, by {path_name(results, x)} and {path_name(results, y)}", caption)
    low, high = (0, 1) if is_share(metric) else (summary[metric].min(), summary[metric].max())
    across, up = (_positions(results, path) for path in (x, y))
    for axes, rows in grid.panels(chart, path_name(results, x), path_name(results, y)):
        cells = np.full((len(up), len(across)), np.nan)
        cells[up.get_indexer(rows[y]), across.get_indexer(rows[x])] = rows[metric]
        image = axes.imshow(cells, origin="lower", aspect="auto", vmin=low, vmax=high, interpolation="nearest")
        axes.set_facecolor(FAINT)
        axes.grid(False)
        _name_cells(axes, across, up, grid.columns)
    chart.scale(image, ax=chart.axes, label=literal(label_of(metric)))
    return chart


def _positions(results: Results, path: str) -> pd.Index:
    values = pd.Index(results.summary[path].unique())
    return values.sort_values() if is_scale(results, path) else values


def _name_cells(axes: Axes, across: pd.Index, up: pd.Index, columns: int) -> None:
    def names(values: pd.Index, most: int, width: int) -> tuple[Any, list[str]]:
        ticks = range(0, len(values), -(-len(values) // most))
        texts = (f"{value:.4g}" if isinstance(value, float) else value_name(value) for value in values[ticks])
        return ticks, [literal(text, width, 2) for text in texts]

    most = max(12 // columns, 3)
    axes.set_xticks(*names(across, most, max(90 // columns // min(most, len(across)), 8)))
    axes.set_yticks(*names(up, 10, 24))
