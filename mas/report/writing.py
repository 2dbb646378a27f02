"""The report's files."""

from html import escape
from pathlib import Path

from matplotlib.figure import Figure

from mas.results.folder import atomic
from mas.results.results import Results


def write(results: Results, folder: Path) -> Path:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    axes.hist(results.trials[results.headline].dropna(), 40)
    axes.set_xlabel(results.headline, parse_math=False)
    axes.set_ylabel("trials")
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    for suffix in ("svg", "png"):
        figure.savefig(folder / "figures" / f"spread.{suffix}")
    with atomic(folder / "report.html") as file:
        file.write(f'<!doctype html><meta charset="utf-8"><pre>{escape(repr(results))}</pre>'.encode())
    return folder / "report.html"
