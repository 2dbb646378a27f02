"""Single agents through a single trial."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from mas.report.grid import evenly
from mas.report.points import one_trial, rows_of
from mas.report.readings import MOST_POINTS, Curve
from mas.report.style import ACTION_COLOURS, Chart, NothingToDraw, literal, plain_numbers, time_axis
from mas.report.wording import action_name, trial_name
from mas.results.remarks import number
from mas.results.results import Results
from mas.scenario.schedules import SCHEDULES

MOST_AGENTS = 4
MOST_VALUES = 4
STRIP_CELLS = 600


def traces(results: Results, point: int | None = None, trial: int | None = None, lowest: bool = False) -> Chart:
    shown = one_trial(results, results.traces, point, trial, lowest)
    rows, agents = rows_of(results.traces, shown), rows_of(results.agents, shown)
    if rows["round"].nunique() < 2:
        raise NothingToDraw("a trace needs at least two recorded rounds")
    shares = results.summary.iloc[shown["point"]]
    actions = [name[2:] for name in rows if name.startswith("q_") and pd.notna(shares.get(f"share_{name[2:]}", 0))]
    traced = dict(list(rows.groupby("agent"))[:MOST_AGENTS])
    valued = [agent for agent in traced if len(actions) <= MOST_VALUES and _has_values(results, shown, traced[agent])]
    has_strip = rows["agent"].nunique() == int(agents["degree"].gt(0).sum()) and actions[0] == "C"
    heights = [1.0 if agent in valued or len(actions) > MOST_VALUES else 0.6 for agent in traced]
    heights = [0.2] * has_strip + heights
    name = trial_name(results, shown["point"], shown["trial"])
    chart = Chart(f"Inside {name}", _caption(results, shown, rows, has_strip), 0.9 + sum(heights) + 0.15 * len(traced))
    panels = chart.panels(len(heights), 1, sharex=True, height_ratios=heights)
    if has_strip:
        _all_cooperated(panels[0], rows)
    panel_of, has_groups = dict(zip(traced, panels[has_strip:], strict=True)), agents["group"].nunique() > 1
    for agent, axes in panel_of.items():
        if agent in valued:
            _values(chart, axes, traced[agent], actions)
        else:
            _actions(axes, traced[agent], actions)
        group = f" ({agents['group'].iloc[agent]})" * has_groups
        axes.set_title(literal(f"agent {agents['label'].iloc[agent]}{group}", 90), pad=2)
        axes.set_ylabel("Q-value" if agent in valued else "action")
    if valued:
        names = [f"value of {action_name(results, action)}" for action in actions]
        chart.key([Patch(color=colour) for colour in ACTION_COLOURS[: len(actions)]], names)
    # Values grow with the number of games, so only agents of one degree are on one scale.
    if agents["degree"].iloc[valued].nunique() == 1:
        limits = [panel_of[agent].get_ylim() for agent in valued]
        for agent in valued:
            panel_of[agent].set_ylim(np.min(limits), np.max(limits))
    time_axis(panels[-1], rows["round"].max())
    panels[-1].set_xlabel("round")
    chart.place_title = "round"
    return chart


def _has_values(results: Results, trial: pd.Series, own: pd.DataFrame) -> bool:
    """Those of a learner with several states jump with its state, so its actions say more."""
    stateful = set(rows_of(results.state_values, trial)["agent"]) if len(results.state_values) else set()
    return own["agent"].iloc[0] not in stateful and own.filter(regex="^q_").notna().any(axis=None)


def _caption(results: Results, trial: pd.Series, rows: pd.DataFrame, has_strip: bool) -> str:
    timing = SCHEDULES[results.settings.at(trial["point"])["schedule"]]
    step, last = rows["round"].min(), " in its last game" * timing.by_edge
    return (
        f"Its {results.headline} is {number(trial[results.headline])}."
        + " It is left out of the summary." * (not trial["included"])
        + f" The strip marks the rounds in which every agent played C{last}." * has_strip
        + f" Sampled every {step:,} rounds." * bool(step > 1)
    )


def _values(chart: Chart, axes: Axes, own: pd.DataFrame, actions: list[str]) -> None:
    read = own.iloc[evenly(range(len(own)), MOST_POINTS)]
    rounds = [f"{round_:,}" for round_ in read["round"]]
    for action, colour in zip(actions, ACTION_COLOURS, strict=False):
        chart.curves.append(Curve(axes, f"Q({action})", colour, read["round"], rounds, read[f"q_{action}"]))
        axes.plot(own["round"], own[f"q_{action}"], color=colour, linewidth=0.9, rasterized=len(own) > 2000)
    axes.locator_params("y", nbins=3)
    axes.yaxis.set_major_formatter(plain_numbers())


def _actions(axes: Axes, own: pd.DataFrame, actions: list[str]) -> None:
    played, are_few = pd.Index(actions).get_indexer(own["action"]), len(actions) <= MOST_VALUES
    for action in np.unique(played):
        rounds = own["round"][played == action]
        look: dict[str, Any] = {
            "color": ACTION_COLOURS[action * are_few],
            "markersize": 7 if are_few else 3,
            "mew": 0.5,
        }
        axes.plot(rounds, np.full(len(rounds), action), "|", rasterized=True, **look)
    ticks = evenly(range(len(actions)), 4)
    axes.set_yticks(ticks, [literal(actions[tick], 12) for tick in ticks])
    axes.set_ylim((len(actions) - 0.4, -0.6) if are_few else (-0.6, len(actions) - 0.4))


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
