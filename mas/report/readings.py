"""The values of a chart's curves, for a page on which they are read by pointing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex

MOST_POINTS = 400
"""Of one curve: about as many as a pointer can tell apart."""
DIGITS = 5


@dataclass
class Curve:
    axes: Axes
    name: str
    colour: Any
    places: Any
    """Where its points lie, in data coordinates: along x, or if `is_upright` along y."""
    place_names: Sequence[Any]
    values: Any
    low: Any = None
    high: Any = None
    is_upright: bool = False


def readings(curves: list[Curve], place_title: str) -> dict[str, Any]:
    """Places are shares of a panel's length, which hold for any layout. Curves with the same places share a ruler."""
    panels: dict[Axes, dict[str, Any]] = {}
    rulers: dict[Any, int] = {}
    for curve in filter(lambda curve: len(curve.places), curves):
        axes, count = curve.axes, len(curve.places)
        axis, limits = (axes.yaxis, axes.get_xlim()) if curve.is_upright else (axes.xaxis, axes.get_ylim())
        kept = np.linspace(0, count - 1, min(count, MOST_POINTS)).round().astype(int)
        start, stop, *places = axis.get_transform().transform(
            [*axis.get_view_interval(), *np.asarray(curve.places)[kept]]
        )
        shares = np.round((np.array(places) - start) / (stop - start), 4).tolist()
        ruler = tuple(shares), tuple(np.asarray(curve.place_names, object)[kept])
        panel = panels.setdefault(axes, {"upright": curve.is_upright, "limits": list(map(float, limits)), "curves": []})
        columns = {"values": curve.values, "low": curve.low, "high": curve.high}
        panel["curves"].append(
            {"name": curve.name, "colour": to_hex(curve.colour), "ruler": rulers.setdefault(ruler, len(rulers))}
            | {key: _rounded(np.asarray(column, float)[kept]) for key, column in columns.items() if column is not None}
        )
    return {
        "title": place_title,
        "rulers": [{"places": places, "names": names} for places, names in rulers],
        "panels": list(panels.values()),
    }


def boxes(curves: list[Curve]) -> list[list[float]]:
    """The left, bottom, width and height of each panel of `readings` as it is laid out now, in shares of the figure."""
    panels = dict.fromkeys(curve.axes for curve in curves if len(curve.places))
    return [np.round(axes.get_position().bounds, 4).tolist() for axes in panels]


def _rounded(values: np.ndarray) -> list[float | None]:
    return [float(f"{value:.{DIGITS}g}") if abs(value) < np.inf else None for value in values.tolist()]
