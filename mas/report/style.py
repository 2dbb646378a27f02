"""What all figures share: their look, and text that stays text."""

import io
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import matplotlib.style
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from mas.errors import BadInput
from mas.report.readings import Curve

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222", "#8C8C8C")
"""Okabe and Ito's, which colour-blind readers can tell apart, with grey for their yellow."""
ACTION_COLOURS = (COLOURS[0], COLOURS[4], COLOURS[2], COLOURS[3])
"""The first two also differ in lightness, which is all that is left of a fine pattern."""
MARKERS = "os^DvPX*"
INK, MUTED, FAINT = "#1F2933", "#616E7C", "#E9EDF1"
WIDTH = 7.2
"""In inches: a page's two columns."""

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 8.5,
    "axes.titley": 1.0,
    "figure.constrained_layout.wspace": 0.05,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 8.5,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "mas",
    "text.color": INK,
    "text.hinting": "no_hinting",  # So that text is as wide at every resolution, and one layout fits all.
    **{f"{axis}tick.{name}": value for axis in "xy" for name, value in (("color", MUTED), ("labelsize", 7.5))},
}


class NothingToDraw(BadInput):
    """These results have nothing for this kind of picture."""


@contextmanager
def styled() -> Iterator[None]:
    """Our style in place of the user's, for as long as a figure is made or saved."""
    # Resetting every setting is slow, and needless within a report, which has done so once for all its figures.
    is_set = all(matplotlib.rcParams[key] == _STYLE[key] for key in ("svg.hashsalt", "svg.fonttype", "font.size"))
    style = nullcontext() if is_set else matplotlib.style.context(_STYLE, after_reset=True)
    with style, warnings.catch_warnings():
        # An SVG leaves its text to the viewer's fonts, which have the scripts that Matplotlib's lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class Chart(Figure):
    """A figure that knows what to say about itself, and shows in a notebook without pyplot."""

    def __init__(self, heading: str, caption: str, height: float, width: float = WIDTH) -> None:
        super().__init__(figsize=(width, height), layout="constrained")
        self.heading, self.caption = heading, caption
        self.curves: list[Curve] = []
        """Those whose values a page lets one read. `place_title` says what their places are."""
        self.place_title = ""
        self.scales: list[Any] = []
        self._keys: list[tuple[Axes | None, list[Any], list[str], str | None]] = []

    def panels(self, count: int, columns: int, **options: Any) -> list[Axes]:
        grid = list(self.subplots(-(-count // columns), columns, squeeze=False, **options).ravel())
        for index in range(count, len(grid)):
            grid[index - columns].tick_params(labelbottom=True)
            grid[index].remove()
        return grid[:count]

    def key(self, handles: list[Any], labels: list[str], title: str | None = None) -> None:
        """A legend above the panels, in as few rows as fit."""
        texts, title = [literal(label, 44) for label in labels], title and literal(title)
        self._keys.append((None, handles, texts, title))
        self.legend(handles, texts, loc="outside upper center", ncols=_columns(texts, self.get_figwidth()), title=title)

    def panel_key(self, axes: Axes, handles: list[Any], texts: list[str], **place: Any) -> None:
        """A legend of one panel's own."""
        self._keys.append((axes, handles, texts, None))
        axes.legend(handles, texts, borderaxespad=0, **place)

    def fit_keys(self, width: float) -> dict[Axes | None, float]:
        """Makes the legends again for another width. Returns the height of each panel's, and of the figure's."""
        self.legends.clear()
        heights = {}
        for axes, handles, texts, title in self._keys:
            texts = [text.replace("\n", " ") for text in texts]
            columns = _columns(texts, width)
            place: dict[str, Any] = {"loc": "lower left" if axes else "upper center", "columnspacing": 1}
            (axes or self).legend(handles, texts, ncols=columns, title=title, **place)
            heights[axes] = 0.1 + 0.17 * (-(-len(texts) // columns) + bool(title))
        return heights

    def lift_key(self, axes: Axes, x: float, y: float) -> None:
        """Moves the lower left corner of a panel's legend, in shares of the panel."""
        if legend := axes.get_legend():
            legend.set_bbox_to_anchor((x, y))

    def scale(self, colours: Any, **options: Any) -> Any:
        bar: Any = self.colorbar(colours, aspect=30, pad=0.02, **options)
        bar.outline.set_visible(False)
        self.scales.append(bar)
        return bar

    def settle(self) -> None:
        """Lays the figure out for good. That is half the cost of saving it, and once serves every format."""
        with styled():
            if engine := self.get_layout_engine():
                engine.execute(self)
            self.set_layout_engine(None)
        for axes in self.axes:
            # The solver's last digits differ from run to run, and would change the files.
            axes.set_position(tuple(np.round(axes.get_position(original=True).bounds, 4)))

    def rendered(self, format: str, dpi: int = 200) -> bytes:
        file = io.BytesIO()
        with styled():
            options: Any = {"metadata": {"Date": None}} if format == "svg" else {"pil_kwargs": {"compress_level": 2}}
            self.savefig(file, format=format, dpi=dpi, **options)
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.rendered("png"), {"width": round(self.get_figwidth() * 100)}


def _columns(texts: list[str], width: float) -> int:
    fit = max(int(width * 14 // (max(map(len, texts)) + 7)), 1)
    return -(-len(texts) // -(-len(texts) // fit))


def literal(text: object, width: int = 60, lines: int = 1) -> str:
    """Text as Matplotlib must be given it to show it unchanged, wrapped and cut so that it leaves room to draw."""
    shown = "".join(character if character.isprintable() or character == "\xa0" else " " for character in str(text))
    rows = textwrap.wrap(shown, width) or [""]
    if len(rows) > lines:
        rest = " ".join(rows[lines - 1 :])
        rows[lines - 1 :] = [f"{rest[: width // 2]}…{rest[1 - width // 2 :]}"]
    return "\n".join(rows).replace("$", r"\$")


def palette(count: int) -> list[Any]:
    """Distinct colours while they last, and then an ordered ramp."""
    return list(COLOURS[:count]) if count <= len(COLOURS) else list(ramp(np.linspace(0, 1, count)))


def action_palette(count: int) -> np.ndarray:
    """RGB from 0 to 1. An action has the same colour in every picture."""
    return to_rgba_array(ACTION_COLOURS[:count] if count <= len(ACTION_COLOURS) else palette(count))[:, :3]


def ramp(position: Any) -> Any:
    """Viridis, short of the yellow that a thin line cannot show on white."""
    return matplotlib.colormaps["viridis"](0.92 * np.asarray(position))


def error_bars(rows: Any, metric: str) -> np.ndarray:
    """How far the intervals of one or more rows of a summary reach below and above their means."""
    mean, low, high = (np.atleast_1d(rows[metric + part]).astype(float) for part in ("", "_low", "_high"))
    return np.array([mean - low, high - mean])


def plain_numbers() -> FuncFormatter:
    return FuncFormatter(lambda value, _: f"{value:,.0f}" if abs(value) >= 1000 else f"{value:g}".replace("-", "−"))


def log_axis(axes: Axes, low: float, high: float, columns: int) -> None:
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < low * 300 ** (1.5 / columns) else (1,)))
    axes.xaxis.set_minor_locator(NullLocator())


def time_axis(axes: Axes, rounds: int, ticks: int = 5) -> None:
    axes.set_xlim(0, rounds)
    axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(plain_numbers())


def bare(axes: Axes) -> None:
    axes.set_axis_off()
    axes.set_aspect("equal")
