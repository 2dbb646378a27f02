"""Soccer: where the learner goes from each square."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Rectangle

from mas.errors import BadInput
from mas.report.points import one_trial
from mas.report.style import COLOURS, INK, Chart, NothingToDraw
from mas.report.wording import trial_name
from mas.results.results import Results
from mas.results.settings import kind, parameters
from mas.rules.soccer import STAY, STEPS, Position, Soccer, Square

VISIBLE = 0.02


class Players(NamedTuple):
    game: Soccer
    policies: list[np.ndarray]
    """Each node's chances as [state, action]."""
    values: np.ndarray | None
    """Node 0's best Q-value in each state, where it has one for each action."""
    name: str


def players(results: Results, point: int | None = None, trial: int | None = None) -> Players:
    if not any(name.endswith("/play") for name in results.tables):
        raise NothingToDraw("this needs a recorded trial of soccer")
    shown = one_trial(results, results.agents, point, trial)
    if kind(settings := results.settings.at(shown["point"]), "game") != "soccer":
        raise NothingToDraw("this needs a recorded trial of soccer")
    game = Soccer.model_validate(parameters(settings, "game"))
    prefix = f"{shown['point']}/{shown['trial']}"
    policies, q = [results.tables[f"{prefix}/{node}/play"] for node in (0, 1)], results.tables.get(f"{prefix}/0/q")
    values = q.max(axis=1) if q is not None and q.shape == policies[0].shape else None
    return Players(game, policies, values, trial_name(results, shown["point"], shown["trial"]))


def policy(
    results: Results, point: int | None = None, trial: int | None = None, opponent: Square | None = None
) -> Chart:
    game, (chances, _), values, name = players(results, point, trial)
    squares = [(x, y) for y in range(game.height) for x in range(game.width)]
    other = game.position(game.start(0)).squares[1] if opponent is None else tuple(opponent)
    if other not in squares:
        raise BadInput(f"opponent must be a square from (0, 0) to {squares[-1]}, but is {opponent}")
    caption = (
        f"C's moves from each square at the end of {name}, with P on ({other[0]}, {other[1]}). "
        "An arrow's length is the move's chance, and a dot is staying. C attacks the blue goal."
    )
    chart = Chart("The policy", caption, 0.45 + min(3.0 * game.height / game.width, 4))
    panels, free = chart.panels(2, 2), [square for square in squares if square != other]
    states = [[game.number(Position((square, other), holder)) for square in free] for holder in (0, 1)]
    for holder, axes in enumerate(panels):
        _field(axes, game)
        _moves(axes, np.array(free), chances[states[holder]])
        axes.add_patch(Circle(other, 0.33, color=COLOURS[1]))
        axes.text(other[0], other[1], "P", color="white", ha="center", va="center_baseline", weight="bold")
        axes.set_title(f"{'CP'[holder]} has the ball")
        if values is not None:
            cells, limit = np.full((game.height, game.width), np.nan), max(abs(values[states]).max(), 1e-9)
            cells[tuple(np.array(free).T[::-1])] = values[states[holder]]
            image = axes.pcolormesh(range(game.width), range(game.height), cells, cmap="BrBG", alpha=0.55, zorder=0)
            image.set_clim(-limit, limit)
    if values is not None:
        chart.scale(image, ax=panels, label="best Q-value", shrink=0.8)
    return chart


def _field(axes: Axes, game: Soccer) -> None:
    rows, right, bottom = game.goal_rows(), game.width - 0.5, game.height - 0.5
    axes.hlines(np.arange(-0.5, game.height), -0.5, right, color="#CBD2D9", linewidth=0.6)
    axes.vlines(np.arange(-0.5, game.width), -0.5, bottom, color="#CBD2D9", linewidth=0.6)
    for x, colour in ((-0.65, COLOURS[0]), (right, COLOURS[1])):
        axes.add_patch(Rectangle((x, rows[0] - 0.5), 0.15, len(rows), color=colour, linewidth=0))
    axes.set(xlim=(-0.7, right + 0.2), ylim=(bottom + 0.02, -0.52), aspect="equal", xlabel="x", ylabel="y")
    axes.set(xticks=range(0, game.width, 1 + game.width // 10), yticks=range(0, game.height, 1 + game.height // 10))
    axes.grid(False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _moves(axes: Axes, squares: np.ndarray, chances: np.ndarray) -> None:
    square, move = np.nonzero(chances[:, :STAY] > VISIBLE)
    arrows = 0.46 * np.array(STEPS)[move] * chances[square, move][:, None]
    look: dict[str, Any] = {
        "angles": "xy",
        "scale_units": "xy",
        "scale": 1,
        "units": "xy",
        "width": 0.035,
        "headwidth": 4.5,
    }
    if len(square):
        axes.quiver(*squares[square].T, *arrows.T, color=INK, zorder=3, **look)
    for index in np.flatnonzero(chances[:, STAY] > VISIBLE):
        axes.add_patch(Circle(squares[index], 0.13 * np.sqrt(chances[index, STAY]), color=INK, linewidth=0))
