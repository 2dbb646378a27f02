"""A finished chart, rearranged for a phone: its panels one below the other, and its text as large as before.

The places are worked out here, since a second pass of Matplotlib's layout would cost more than the drawing.
"""

import textwrap
from itertools import compress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from mas.report.style import Chart

WIDTH = 3.6
"""In inches, as are the lengths below."""
LINE = 0.15
CHARACTER, TICK_CHARACTER = 0.068, 0.062
LONGEST_LABEL = 18
"""In characters, of a tick on the y-axis."""
GAP = 0.1
RIGHT_MARGIN = 0.28
"""Half of the last tick's label."""
SCALE_WIDTH = 0.85
TALLEST_SCALE = 2.0


def narrow(chart: Chart) -> None:
    """The chart must be settled."""
    scales = [bar.ax for bar in chart.scales if bar.ax in chart.axes]
    panels, (_, old_height) = [axes for axes in chart.axes if axes not in scales], chart.get_size_inches()
    is_bare, is_grid = not panels[0].axison, panels[0].get_gridspec().ncols > 1  # type: ignore[union-attr]
    columns = 2 if is_bare and len(panels) > 1 else 1
    left, least_height = (GAP / 2, 0) if is_bare else np.max(list(map(_fit_y_axis, panels)), axis=0)
    width = (WIDTH - left - (SCALE_WIDTH if chart.scales else GAP / 2 if is_bare else RIGHT_MARGIN)) / columns
    legends = chart.fit_keys(WIDTH)
    depth, boxes = GAP + legends.get(None, 0), {}
    for first in range(0, len(panels), columns):
        row = panels[first : first + columns]
        titles = max(_wrap_title(axes, width) for axes in row)
        depth += legends.get(row[0], 0) + titles
        height = width - GAP if is_bare else max(row[0].get_position().height * old_height, least_height)
        if not is_bare and row[0].get_aspect() == 1:
            height = width * row[0].get_data_ratio()
        for column, axes in enumerate(row):
            boxes[axes] = left + column * width, depth, width - GAP * is_bare, height
            if is_grid and not is_bare:
                _label_like(axes, panels)
            axes.yaxis.set_label_coords((GAP / 2 + LINE * _lines(axes.get_ylabel()) - left) / width, 0.5)
            chart.lift_key(axes, -left / width, 1 + titles / height)
        depth += height + GAP + (0 if is_bare else _fit_x_axis(row[0], width, height))
    for axes in scales:
        _, top, _, height = boxes[panels[0]]
        axes.set_box_aspect(None)
        axes.set_axes_locator(None)
        boxes[axes] = WIDTH - SCALE_WIDTH + GAP, top, GAP, min(height, TALLEST_SCALE)
    chart.set_size_inches(WIDTH, depth)
    for axes, (x, top, across, down) in boxes.items():
        axes.set_position((x / WIDTH, 1 - (top + down) / depth, across / WIDTH, down / depth))


def _lines(text: str) -> int:
    return len(text.splitlines())


def _ticks(axis: Axis) -> tuple[np.ndarray, list[str], int]:
    """Those in view, their labels, and the characters in the longest line of these."""
    ticks, (low, high) = axis.get_majorticklocs(), sorted(axis.get_view_interval())
    is_shown = (low <= ticks) & (ticks <= high)
    labels = list(compress(axis.get_major_formatter().format_ticks(list(ticks)), is_shown))
    return ticks[is_shown], labels, max((len(line) for label in labels for line in label.splitlines()), default=0)


def _fit_y_axis(axes: Axes) -> tuple[float, float]:
    """Wraps long labels. Returns the width of what lies left of the panel, and the height that the labels need."""
    ticks, labels, longest = _ticks(axes.yaxis)
    height = 0.0
    if longest > LONGEST_LABEL:
        labels = [textwrap.fill(label.replace("\xa0", " "), LONGEST_LABEL) for label in labels]
        axes.set_yticks(ticks, labels)
        longest, height = LONGEST_LABEL, LINE * max(map(_lines, labels)) * len(labels)
    return 0.22 + TICK_CHARACTER * longest + LINE * _lines(axes.get_ylabel()), height


def _wrap_title(axes: Axes, width: float) -> float:
    """Returns its height."""
    for place in ("left", "center"):
        if rows := textwrap.wrap(axes.get_title(place), int(width / CHARACTER)):
            axes.set_title("\n".join(rows), loc=place, pad=3)
            return LINE * len(rows) + 0.03
    return 0


def _label_like(axes: Axes, panels: list[Axes]) -> None:
    """A panel from within a grid no longer has a neighbour's labels beside it."""
    axes.tick_params(labelleft=True, labelbottom=True)
    axes.set_xlabel(panels[-1].get_xlabel())
    axes.set_ylabel(panels[0].get_ylabel())


def _fit_x_axis(axes: Axes, width: float, height: float) -> float:
    """Drops the ticks whose labels would collide. Returns the height of what lies below the panel."""
    axes.set_xlabel(textwrap.fill(axes.get_xlabel(), int(width / CHARACTER)))
    if not axes.xaxis.majorTicks[0].label1.get_visible():
        return 0
    ticks, labels, longest = _ticks(axes.xaxis)
    if (step := int(np.ceil((longest + 1) * TICK_CHARACTER * len(labels) / width))) > 1:
        axes.set_xticks(ticks[::step], labels[::step])
    below = GAP + LINE * max(map(_lines, labels), default=0)
    axes.xaxis.set_label_coords(0.5, -below / height)
    return below + LINE * _lines(axes.get_xlabel())
