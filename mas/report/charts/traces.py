"""Single agents through a single trial."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from mas.report.grid import evenly
from mas.report.points import one_trial, rows_of
from mas.report.style import COLOURS, Chart, NothingToDraw, literal, time_axis
from mas.report.wording import trial_name
from mas.results.remarks import number
from mas.results.results import Results

MOST_AGENTS = 4
MOST_VALUES = 4
STRIP_CELLS = 600


def traces(results: Results, point: int | None = None, trial: int | None = None, lowest: bool = False) -> Chart:
    shown = one_trial(results, results.traces, point, trial, lowest)
    rows = rows_of(results.traces, shown)
    if rows["round"].nunique() < 2:
        raise NothingToDraw("a trace needs at least two recorded rounds")
    values = [column for column in rows if column.startswith("q_")]
    shares = results.summary.iloc[shown["point"]]
    actions = [column[2:] for column in values if pd.notna(shares.get(f"share_{column[2:]}", 0))]
    agents = [own for _, own in rows.groupby("agent")][:MOST_AGENTS]
    degrees = rows_of(results.agents, shown)["degree"]
    has_strip = rows["agent"].nunique() == int(degrees.gt(0).sum()) and actions[0] == "C"
    heights = [0.2] * has_strip + [1.0] * len(agents)
    name = trial_name(results, shown["point"], shown["trial"])
    chart = Chart(f"Inside {name}", f"Its {results.headline} is {number(shown[results.headline])}.", 0.9 + sum(heights))
    chart.caption += " It is left out of the summary." * (not shown["included"])
    panels = chart.panels(len(heights), 1, sharex=True, height_ratios=heights)
    if has_strip:
        _all_cooperated(panels[0], rows)
        last = " in its last game" * (results.settings.at(shown["point"])["schedule"] == "async")
        chart.caption += f" The strip marks the rounds in which every agent played C{last}."
    stateful = set(rows_of(results.state_values, shown)["agent"]) if len(results.state_values) else set()
    with_values: list[Axes] = []
    for axes, own in zip(panels[has_strip:], agents, strict=True):
        # The values of a learner with several states jump with its state, so its actions say more.
        if len(actions) <= MOST_VALUES and own["agent"].iloc[0] not in stateful and own[values].notna().any(axis=None):
            _values(axes, own, actions)
            with_values.append(axes)
        else:
            _actions(axes, own, actions)
    if with_values:
        limits = [axes.get_ylim() for axes in with_values]
        # Values grow with the number of games, so only agents of one degree are on one scale.
        for axes in with_values if degrees.iloc[[own["agent"].iloc[0] for own in agents]].nunique() == 1 else ():
            axes.set_ylim(np.min(limits), np.max(limits))
        chart.key([Patch(color=colour) for colour in COLOURS[: len(actions)]], [f"Q({name})" for name in actions])
    if (step := agents[0]["round"].iloc[0]) > 1:
        chart.caption += f" Sampled every {step:,} rounds."
    time_axis(panels[-1], rows["round"].max())
    panels[-1].set_xlabel("round")
    return chart


def _values(axes: Axes, own: pd.DataFrame, actions: list[str]) -> None:
    for action, colour in zip(actions, COLOURS, strict=False):
        axes.plot(own["round"], own[f"q_{action}"], color=colour, linewidth=0.9, rasterized=len(own) > 2000)
    axes.set_ylabel(f"{literal('agent ' + own['label'].iloc[0], 14)}\nQ-value")
    axes.locator_params("y", nbins=3)


def _actions(axes: Axes, own: pd.DataFrame, actions: list[str]) -> None:
    played = pd.Index(actions).get_indexer(own["action"])
    colours = np.array(COLOURS)[played] if len(actions) <= MOST_VALUES and len(own) <= 2000 else COLOURS[0]
    axes.scatter(own["round"], played, c=colours, s=14, marker="|", linewidths=0.6, rasterized=True)
    ticks = evenly(range(len(actions)), 4)
    axes.set_yticks(ticks, [literal(actions[tick], 12) for tick in ticks])
    axes.set(ylabel=f"{literal('agent ' + own['label'].iloc[0], 14)}\naction", ylim=(-0.6, len(actions) - 0.4))
    if actions[0] == "C":
        axes.invert_yaxis()


def _all_cooperated(axes: Axes, rows: pd.DataFrame) -> None:
    together = (rows["action"] == "C").groupby(rows["round"]).all()
    shares = together.groupby(np.arange(len(together)) * STRIP_CELLS // len(together)).mean()
    # One such round may be what starts it all, so it must not fade among its neighbours.
    cells = np.where(shares > 0, 0.6 + 0.4 * shares, 0)
    greens = ListedColormap(np.linspace((0.95, 0.96, 0.97), (0, 0.62, 0.45), 32))
    extent = 0, together.index[-1], 0, 1
    axes.imshow([cells], extent=extent, aspect="auto", cmap=greens, vmin=0, vmax=1, interpolation="nearest")
    axes.set_yticks([0.5], ["all C"])
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)
