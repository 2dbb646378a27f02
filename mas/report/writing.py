"""The report's files. A picture that fails costs only itself."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mas.report.layout import MOST_ON_A_CIRCLE, scene
from mas.report.page import report_html
from mas.report.phone import narrow
from mas.report.pictures import contents, draw
from mas.report.readings import boxes, readings
from mas.report.replays import data_url, network_replay, soccer_replay
from mas.report.style import Chart, NothingToDraw, styled
from mas.results.folder import atomic
from mas.results.results import Results

PHONE_DPI = 130
"""For the images within a figure."""


def write(results: Results, folder: Path) -> Path:
    planned, failures = contents(results), []
    figures: list[dict[str, Any]] = []
    replays: dict[str, Any] = {}
    (folder / "figures").mkdir(parents=True, exist_ok=True)

    @contextmanager
    def attempt(name: str) -> Iterator[None]:
        try:
            yield
        except NothingToDraw:
            pass
        except OSError:
            raise
        except Exception as error:
            failures.append(f"The picture “{name}” could not be drawn: {error!r}. The tables are not affected.")
            warnings.warn(failures[-1], stacklevel=1)

    with styled():
        for name, picture, options in planned:
            with attempt(name):
                figures.append(_save(draw(results, picture, **options), folder, name))
        with attempt("network"):
            drawn = scene(results)
            replays["network"] = network_replay(results, drawn)
            if drawn.actions[0].size > MOST_ON_A_CIRCLE:
                figures.append(_save(draw(results, "network", drawn=drawn), folder, "network"))
    with attempt("game"):
        replays["soccer"] = soccer_replay(results)
    with atomic(folder / "report.html") as file:
        file.write(report_html(results, figures, replays, failures).encode())
    return folder / "report.html"


def _save(chart: Chart, folder: Path, name: str) -> dict[str, Any]:
    chart.settle()
    files = {suffix: chart.rendered(suffix) for suffix in ("svg", "png")}
    for suffix, content in files.items():
        with atomic(folder / "figures" / f"{name}.{suffix}") as file:
            file.write(content)
    curves, wide = readings(chart.curves, chart.place_title), boxes(chart.curves)
    narrow(chart)
    return {
        "name": name,
        "heading": chart.heading,
        "caption": chart.caption,
        # As an image, an SVG can run no script, and its ids cannot clash with another's.
        "wide": data_url(files["svg"], "image/svg+xml"),
        "narrow": data_url(chart.rendered("svg", PHONE_DPI), "image/svg+xml"),
        "readings": curves | {"boxes": {"wide": wide, "narrow": boxes(chart.curves)}} if wide else None,
    }
