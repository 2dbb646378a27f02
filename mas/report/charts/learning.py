"""A state game's evaluations: while it learns, and after its opponent changes."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from mas.report.grid import cut_through, varying
from mas.report.readings import Curve
from mas.report.style import COLOURS, MARKERS, Chart, NothingToDraw, plain_numbers
from mas.report.wording import chosen, first_player, label_of
from mas.results.intervals import SHARE, estimates
from mas.results.results import Results
from mas.results.settings import rule

CAPTION = "The evaluation games of {}, with learning frozen. Means over trials; the bands are 95% intervals."


def learning(results: Results, metric: str | None = None) -> Chart:
    table, changes = _with_changes(results)
    return _curves(
        results, table[changes.isna() | (table["round"] < changes)], metric, "The learning curve", "steps of training"
    )


def recovery(results: Results, metric: str | None = None) -> Chart:
    table, changes = _with_changes(results)
    since = table.assign(round=table["round"] - changes).query("round >= 0")
    return _curves(results, since, metric, "After the opponent changes", "steps since the change")


def _with_changes(results: Results) -> tuple[pd.DataFrame, pd.Series]:
    """The evaluations, and for each the step at which its point's opponent changes, or NaN."""
    if (table := results.evaluation).empty:
        raise NothingToDraw("this needs a state game with `evaluate`")
    steps = {
        point: rule(rule(results.settings.at(point), "evaluate"), "recovery").get("after")
        for point in table["point"].unique()
    }
    return table, table["point"].map(steps).astype(float)


def _curves(results: Results, table: pd.DataFrame, metric: str | None, heading: str, x_label: str) -> Chart:
    if table["round"].nunique() < 2:
        raise NothingToDraw("this needs at least two evaluations")
    names = [name for name in table if name in results.metrics]
    first = chosen(metric, names, results.headline if results.headline in names else names[0])
    caption = CAPTION.format(first_player(results))
    if not varying(results):
        chart, names = Chart(heading, caption, 3.1), [metric] if metric else ["eval_win", "eval_loss", "eval_draw"]
        axes, looks = chart.subplots(), zip(names, (COLOURS[0], COLOURS[1], COLOURS[7]), MARKERS, strict=False)
        lines = [
            _curve(chart, axes, table, name, label_of(name), color=colour, marker=marker)
            for name, colour, marker in looks
        ]
        axes.set(xlabel=x_label, ylabel="share of games")
        _steps_axis(axes, table["round"], 1)
        chart.place_title = x_label
        chart.key(lines, list(map(label_of, names)))
        return chart
    grid, where = cut_through(results, table["point"].unique())
    chart = grid.chart(heading, caption + where)
    chart.place_title = x_label
    for axes, points in grid.panels(chart, x_label, label_of(first)):
        for index, line, look in grid.lines(points):
            for _, own in table[table["point"].isin(line.index)].groupby("point"):
                _curve(chart, axes, own, first, grid.line_name(index, label_of(first)), **look)
        _steps_axis(axes, table["round"], grid.columns)
    grid.key(chart)
    return chart


def _curve(chart: Chart, axes: Axes, table: pd.DataFrame, metric: str, name: str, **look: Any) -> Any:
    curve = estimates(table[metric], table["round"], SHARE)
    axes.fill_between(curve.index, curve["low"], curve["high"], color=look["color"], alpha=0.18, linewidth=0)
    steps, values = [f"{step:,.0f}" for step in curve.index], (curve["mean"], curve["low"], curve["high"])
    chart.curves.append(Curve(axes, name, look["color"], curve.index, steps, *values))
    return axes.plot(curve.index, curve["mean"], **look)[0]


def _steps_axis(axes: Axes, steps: pd.Series, columns: int) -> None:
    axes.set_ylim(-0.02, 1.02)
    if steps.max() >= 100 * (first := steps[steps > 0].min()):
        # Logarithmic, but with room for the untrained player at 0.
        axes.set_xscale("symlog", linthresh=first, linscale=0.6)
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xlim(-0.2 * first if steps.min() == 0 else 0.8 * first, 1.3 * steps.max())
        powers = [10**power for power in range(10) if first <= 10**power <= steps.max()]
        axes.set_xticks([0] * int(steps.min() == 0) + powers[:: -(1 + len(powers) * columns // 9)][::-1])
    axes.xaxis.set_major_formatter(plain_numbers())
