"""Behaviour by the number of neighbours, which reads the same at any size of graph."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from mas.report.grid import cut_through
from mas.report.readings import Curve
from mas.report.style import Chart, NothingToDraw, log_axis, plain_numbers
from mas.report.wording import chosen, label_of, title_of
from mas.results.intervals import SHARE, Scale, estimates
from mas.results.metric_kinds import is_share
from mas.results.results import Results

FEWEST_AGENTS = 20
FEWEST_FOR_INTERVAL = 4
EXACT_DEGREES = 8
"""Above this, degrees are pooled in bins that grow by half."""


def degrees(results: Results, metric: str | None = None) -> Chart:
    agents = results.agents
    names = [name for name in agents if agents[name].dtype.kind == "f"]
    if not names or agents["agent"].max() < FEWEST_AGENTS - 1:
        raise NothingToDraw(f"this needs a recorded trial of at least {FEWEST_AGENTS} agents")
    metric = chosen(metric, names, results.headline if results.headline in names else names[0])
    table = _by_degree(agents.loc[agents["degree"] > 0, ["point", "degree", metric]].dropna(), metric)
    if not table["point"].duplicated().any():
        raise NothingToDraw("all agents have the same number of neighbours")
    grid, where = cut_through(results)
    caption = (
        "Means over the agents of the recorded trials. The bars are 95% intervals that take agents as independent, "
        f"which neighbours are not, so they are a guide only.{where}"
    )
    chart = grid.chart(f"{title_of(metric)}, by number of neighbours", caption)
    for axes, points in grid.panels(chart, "neighbours", label_of(metric)):
        for index, line, look in grid.lines(points):
            for _, own in table[table["point"].isin(line.index)].groupby("point"):
                look["marker"] = look["marker"] or "o"
                axes.errorbar(own["degree"], own["mean"], [own["mean"] - own["low"], own["high"] - own["mean"]], **look)
                name, names = grid.line_name(index, label_of(metric)), [f"{degree:.4g}" for degree in own["degree"]]
                values = own["mean"], own["low"], own["high"]
                chart.curves.append(Curve(axes, name, look["color"], own["degree"], names, *values))
        if table["degree"].max() > 30:
            log_axis(axes, table["degree"].min(), table["degree"].max(), grid.columns)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.xaxis.set_major_formatter(plain_numbers())
        if is_share(metric):
            axes.set_ylim(*np.array([-0.02, 1.02]) * np.clip(1.1 * table[["mean", "high"]].max(axis=None), 0.05, 1))
    grid.key(chart)
    chart.place_title = "neighbours"
    return chart


def _by_degree(agents: pd.DataFrame, metric: str) -> pd.DataFrame:
    degree = agents["degree"].to_numpy()
    pooled = EXACT_DEGREES + np.ceil(np.log(degree / EXACT_DEGREES) / np.log(1.5))
    bins = np.where(degree <= EXACT_DEGREES, degree, pooled)
    values, by = agents[metric], [agents["point"], bins]
    scale = SHARE if is_share(metric) else Scale(values.min(), values.max(), is_limit=False)
    table = estimates(values, by, scale, may_be_binary=is_share(metric))
    table.loc[table["count"] < FEWEST_FOR_INTERVAL, ["low", "high"]] = np.nan
    return table.assign(degree=agents["degree"].groupby(by).mean()).reset_index("point")
