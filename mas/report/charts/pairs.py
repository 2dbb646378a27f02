"""What a pair played, and what learners with several states prefer in each."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from mas.report.grid import evenly
from mas.report.points import best_point, one_trial, rows_of
from mas.report.style import INK, Chart, NothingToDraw, literal
from mas.report.wording import point_name, trial_name
from mas.results.results import Results

MOST_LEARNERS = 2
MOST_NAMES = 16
MOST_WRITTEN = 72


def outcomes(results: Results, point: int | None = None) -> Chart:
    point = best_point(results, point)
    row = results.summary.iloc[point].dropna()
    actions = [name[6:] for name in results.metrics if name.startswith("share_") and name in row]
    names = [f"outcome_{first}_{second}" for first, second in product(actions, repeat=2)]
    if not names or not set(names) <= set(row.index):
        raise NothingToDraw("only a pair that plays a matrix game has outcomes")
    shares = row[names].to_numpy(float).reshape(len(actions), -1)
    where = f" at {point_name(results, point)}" if results.swept else ""
    caption = f"The share of the measured rounds with each pair of actions{where}, as a mean over trials."
    chart = Chart("What the pair played", caption, 2.4 if len(actions) <= 4 else 3.6)
    axes = chart.subplots()
    image = _cells(axes, shares, actions, actions, "{:.1%}", cmap="Blues", vmin=0)
    axes.set(xlabel="node 1's action", ylabel="node 0's action")
    if shares.size > MOST_WRITTEN:
        bar = axes.inset_axes((1.04, 0, 0.04, 1))
        chart.scale(image, cax=bar, label="share of rounds", format=PercentFormatter(1))
    return chart


def values(results: Results, point: int | None = None, trial: int | None = None) -> Chart:
    shown = one_trial(results, results.state_values, point, trial)
    rows = rows_of(results.state_values, shown).dropna(axis=1, how="all")
    first = rows["agent"].drop_duplicates()[:MOST_LEARNERS]
    tables = [own.drop_duplicates("state") for _, own in rows[rows["agent"].isin(first)].groupby("agent")]
    columns, states = [column for column in rows if column.startswith("q_")], max(map(len, tables))
    caption = (
        f"Final Q-values in {trial_name(results, shown['point'], shown['trial'])}. Darker is higher within a state."
    )
    chart = Chart("What was learned", caption, float(np.clip(0.9 + 0.3 * states, 1.8, 4.6)))
    for axes, own in zip(chart.panels(len(tables), len(tables)), tables, strict=True):
        _table(axes, own, columns)
        axes.set_box_aspect(0.6 if len(columns) <= 4 else None)
        towards = "".join(f", towards {label}" for label in own.get("neighbour", own["label"][:0]).dropna()[:1])
        axes.set(title=literal(f"agent {own['label'].iloc[0]}{towards}", 40), xlabel="action", ylabel="state")
    return chart


def _table(axes: Axes, own: pd.DataFrame, columns: list[str]) -> None:
    q = own[columns].to_numpy()
    ranks = (q - q.min(axis=1, keepdims=True)) / np.maximum(np.ptp(q, axis=1, keepdims=True), 1e-300)
    look: dict[str, Any] = {"cmap": "Blues", "vmin": -0.1, "vmax": 1.25, "aspect": "auto"}
    _cells(axes, ranks**2, [column[2:] for column in columns], own["state"].tolist(), "{:.4g}", q, **look)


def _cells(
    axes: Axes, shades: Any, across: list[str], down: list[str], form: str, written: Any = None, **look: Any
) -> Any:
    image: Any = axes.imshow(shades, interpolation="nearest", **look)
    axes.grid(False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    for axis, names, most in ((axes.xaxis, across, 5), (axes.yaxis, down, MOST_NAMES)):
        ticks = evenly(range(len(names)), most)
        axis.set_ticks(ticks, [literal(names[tick], 20) for tick in ticks])
    if shades.size <= MOST_WRITTEN and len(across) <= 6:
        for (row, column), value in np.ndenumerate(shades if written is None else written):
            colour = "white" if image.norm(shades[row, column]) > 0.6 else INK
            axes.text(column, row, form.format(value), ha="center", va="center", color=colour, fontsize=8)
    return image
