"""The report as HTML, and the short form that a notebook shows."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mas.report.answer import answer
from mas.report.pictures import draw
from mas.report.replays import data_url
from mas.report.style import NothingToDraw
from mas.report.wording import time_unit
from mas.results.remarks import counted, duration, graph_size
from mas.results.results import Results

MOST_SCENARIO_CHARACTERS = 100_000

_TEMPLATES = Environment(
    loader=PackageLoader("mas.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def report_html(results: Results, figures: list[dict[str, Any]], replays: dict[str, Any], failures: list[str]) -> str:
    return _TEMPLATES.get_template("report.html").render(
        run=results.run,
        size=_size(results),
        answer=answer(results),
        figures=figures,
        replays=replays,
        failures=failures,
        scenario=results.scenario[:MOST_SCENARIO_CHARACTERS],
        is_cut=len(results.scenario) > MOST_SCENARIO_CHARACTERS,
        provenance=_provenance(results.run),
    )


def notebook_html(results: Results) -> str:
    try:
        chart = draw(results, "lead")
        figure = {"source": data_url(chart.rendered("svg"), "image/svg+xml"), "caption": chart.caption}
    except NothingToDraw:
        figure = None
    return _TEMPLATES.get_template("notebook.html").render(run=results.run, answer=answer(results), figure=figure)


def _size(results: Results) -> list[str]:
    size, points, windows = graph_size(results), len(results.summary), set(results.settings.windows)
    if len(windows) == 1:
        first, last = windows.pop()
        size.append(counted(last, time_unit(results)) + f", measured from {first:,}" * (first > 1))
    return size + [counted(points, "point")] * (points > 1) + [counted(len(results.trials), "trial")]


def _provenance(run: dict[str, Any]) -> dict[str, str]:
    if "placement" not in run:
        return {"Stepped by hand": "Anything that was changed between steps is not in this scenario."}
    nodes, seconds = len({actor["node"] for actor in run["actors"]}), run["seconds"]["simulate"]
    where = f"{counted(len(run['actors']), 'Ray actor')} on {counted(nodes, 'node')}" if nodes else "one process"
    return {
        "Versions": ", ".join(f"{name} {version}" for name, version in run["versions"].items()),
        "Placement": f"{run['placement']}, {where}",
        "Work": counted(run["agent_updates"], "update") + (f" in {duration(seconds)}" if seconds else ""),
    }
