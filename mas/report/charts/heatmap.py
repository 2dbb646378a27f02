"""A metric over two swept paths."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from mas.report.grid import Grid, is_scale, swept_path, varying
from mas.report.style import FAINT, Chart, NothingToDraw, literal
from mas.report.wording import chosen, label_of, path_name, title_of, value_name
from mas.results.metric_kinds import is_share
from mas.results.remarks import estimate
from mas.results.results import Results


def heatmap(results: Results, metric: str | None = None, x: str | None = None, y: str | None = None) -> Chart:
    if len(paths := varying(results)) < 2:
        raise NothingToDraw("a heat map needs a sweep of two paths or more")
    metric, summary = chosen(metric, results.metrics, results.headline), results.summary
    taken = y and swept_path(results, y, paths)
    x = swept_path(results, x, [path for path in paths if path != taken])
    y = swept_path(results, y, [path for path in paths if path != x])
    grid = Grid(results, summary, [path for path in paths if path not in (x, y)], lines=False)
    widths, caption = (summary[f"{metric}_high"] - summary[f"{metric}_low"]).dropna(), "One trial at each point."
    if len(widths):
        caption = f"Means. The one with the widest 95% interval is {estimate(summary.loc[widths.idxmax()], metric)}."
    caption += " Grey cells have no value." * bool(summary[metric].isna().any())
    chart = grid.chart(f"{title_of(metric)}, by {path_name(results, x)} and {path_name(results, y)}", caption)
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
        return ticks, [literal(value_name(value), width, 2) for value in values[ticks]]

    most = max(12 // columns, 3)
    axes.set_xticks(*names(across, most, max(90 // columns // min(most, len(across)), 12)))
    axes.set_yticks(*names(up, 10, 24))
