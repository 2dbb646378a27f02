"""Metrics over time."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

from mas.report.grid import cut_through, varying
from mas.report.points import checked_point
from mas.report.readings import Curve
from mas.report.style import COLOURS, FAINT, MUTED, Chart, NothingToDraw, action_palette, error_bars, literal, time_axis
from mas.report.wording import chosen, label_of, point_name, time_unit, title_of
from mas.results.metric_kinds import is_share
from mas.results.remarks import counted
from mas.results.results import Results

MOST_PANELS = 3
MOST_IN_A_PANEL = 6
DASHES = ("-", "-", (0, (4, 1.5)), (0, (1, 1)), (0, (4, 1.5, 1, 1.5)), (0, (2, 2)))


def series(results: Results, metric: str | None = None, point: int | None = None) -> Chart:
    names = [name for name in [*results.main_metrics, *results.metrics] if name in results.series]
    first = chosen(metric, names, "win" if "win" in names and results.headline not in names else names[0])
    if results.series["round"].max() < 2:
        raise NothingToDraw("one round makes no series")
    if point is None and varying(results):
        chart = _across_points(results, first)
    else:
        point = checked_point(results, point or 0)
        chart = _one_point(results, point, [[metric]] if metric else _families(results, point))
    chart.place_title = time_unit(results)
    return chart


def _families(results: Results, point: int) -> list[list[str]]:
    """Metrics that can share an axis."""
    families: dict[str, list[str]] = {} if results.headline in results.series else {"share": []}
    rows = _rows(results, point)
    for name in results.main_metrics:
        group, _, last = name.rpartition(".")
        # Some are a flat 0: the payoff of a zero-sum game, or in a crowd the rounds in which all cooperate.
        if name in rows and (name == results.headline or rows[name].any()):
            in_a_group = group and not name.startswith("share_") and name != results.headline
            families.setdefault("share" if is_share(name) and not in_a_group else last, []).append(name)
    return [names[:MOST_IN_A_PANEL] for names in families.values() if names][:MOST_PANELS]


def _rows(results: Results, point: int) -> pd.DataFrame:
    return results.series.iloc[slice(*np.searchsorted(results.series["point"], [point, point + 1]))]


def _middles(rows: pd.DataFrame) -> np.ndarray:
    ends = rows["round"].to_numpy()
    return ends - (np.diff(ends, prepend=0) - 1) / 2


def _bin_names(rows: pd.DataFrame) -> list[str]:
    ends = rows["round"].tolist()
    return [f"{start + 1:,} to " * (end > start + 1) + f"{end:,}" for start, end in pairwise([0, *ends])]


def _colours(results: Results, names: list[str]) -> list[Any]:
    """The share of an action has that action's colour, and the other lines take the colours that are left."""
    actions = [name for name in results.metrics if name.startswith("share_")]
    own = dict(zip(actions, map(to_hex, action_palette(len(actions))), strict=True))
    taken = {own[name] for name in names if name in own}
    free = (colour for colour in map(to_hex, COLOURS) if colour not in taken)
    return [own.get(name) or next(free) for name in names]


def _shade_measured(axes: Axes, first: int, last: int) -> str:
    if first == 1:
        return ""
    axes.axvspan(first - 1, last, color=FAINT, alpha=0.6, linewidth=0, zorder=0)
    return " The measured rounds are shaded."


def _one_point(results: Results, point: int, families: list[list[str]]) -> Chart:
    rows, trials = _rows(results, point), results.trials[results.trials["point"] == point]
    first, last = results.settings.windows[point]
    kept = (summary := results.summary.iloc[point])["trials"]
    heights = [2.2] + [1.25] * (len(families) - 1)
    chart = Chart("Over time", "", 0.5 + sum(heights))
    panels = chart.panels(len(families), 1, sharex=True, height_ratios=heights)
    for axes, names in zip(panels, families, strict=True):
        shading, lines = _shade_measured(axes, first, last), []
        for index, (name, colour) in enumerate(zip(names, _colours(results, names), strict=True)):
            look: dict[str, Any] = {
                "linewidth": 1.1 if index else 1.8,
                "linestyle": DASHES[index],
                "zorder": 2 if index else 3,
            }
            lines += axes.plot(_middles(rows), rows[name], color=colour, **look)
            chart.curves.append(Curve(axes, label_of(name), colour, _middles(rows), _bin_names(rows), rows[name]))
        if kept > 1:
            mean, margin = summary[names[0]], error_bars(summary, names[0])
            axes.errorbar((first + last) / 2, mean, margin, color=MUTED, fmt="o", capsize=3, mfc="w", zorder=4)
        shared = "share" if is_share(names[0]) else label_of(names[0].rpartition(".")[2])
        axes.set_ylabel(literal(shared if len(names) > 1 else label_of(names[0]), 20, 2))
        if is_share(names[0]):
            axes.set_ylim(-0.02, 1.02)
        if len(names) > 1:
            labels = [literal(label_of(name), 26, 2) for name in names]
            chart.panel_key(axes, lines, labels, loc="upper left", bbox_to_anchor=(1.02, 1))
    time_axis(panels[-1], last)
    panels[-1].set_xlabel(time_unit(results))
    panels[0].set_title(literal(point_name(results, point), 80))
    chart.caption = f"Means of all {counted(len(trials), 'trial')}." if len(trials) > 1 else "One trial."
    chart.caption += shading
    if kept > 1:
        among = f" in the {kept:,.0f} trials kept" if kept < len(trials) else ""
        chart.caption += f" The circle is the mean of the measured rounds{among}, with its 95% interval."
    return chart


def _across_points(results: Results, metric: str) -> Chart:
    grid, where = cut_through(results)
    chart, shading, longest = grid.chart(f"{title_of(metric)}, over time", ""), "", results.series["round"].max()
    for axes, points in grid.panels(chart, time_unit(results), label_of(metric)):
        for index, line, look in grid.lines(points):
            for point in line.index:
                rows = _rows(results, point)
                axes.plot(_middles(rows), rows[metric], **look, markevery=0.12, linewidth=1.2)
                name = grid.line_name(index, label_of(metric))
                chart.curves.append(Curve(axes, name, look["color"], _middles(rows), _bin_names(rows), rows[metric]))
        if len(windows := {results.settings.windows[point] for point in points.index}) == 1:
            shading = _shade_measured(axes, *windows.pop())
        time_axis(axes, longest, max(6 // grid.columns, 2))
        if is_share(metric):
            axes.set_ylim(-0.02, 1.02)
    chart.caption = f"Means of all trials.{shading}{where}{grid.omissions}"
    grid.key(chart)
    return chart
