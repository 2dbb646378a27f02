"""Collects finished batches, in any order, into the tables of a run."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from mas.engine.block.snapshot import Snapshot
from mas.engine.plan.batch import Batch
from mas.engine.plan.population import Population
from mas.engine.plan.study import Study
from mas.evaluation.scores import TRAINING_GAMES
from mas.results.agent_tables import AgentTables
from mas.results.facts import study_facts
from mas.results.matches import learning_curve, match_metrics
from mas.results.metrics import MetricReader, Metrics, earned_bonus
from mas.results.results import Results
from mas.results.saved_scenario import scenario_text
from mas.results.series import Series
from mas.results.summary import summarise
from mas.rules.saved import layout_of


class Collector:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.pending = np.ones(study.rows, bool)
        self._included = np.ones(study.rows, bool)
        self._metrics: Metrics = defaultdict(lambda: np.full(study.rows, np.nan))
        self._first_seen: dict[str, tuple[int, int]] = {}
        """The lowest row with each metric, and its place there: the order of the columns."""
        self._series = Series()
        self._pieces: dict[str, list[tuple[int, pd.DataFrame]]] = defaultdict(list)
        self._tables: dict[str, np.ndarray] = {}
        self._frames: dict[str, np.ndarray] = {}

    def add(self, rows: np.ndarray, batch: Batch, population: Population, arrays: Snapshot) -> None:
        """Takes the joined `Block.results` of a batch."""
        times, warm_up, measured = batch.timetable, arrays["sum.warm_up_counts"], arrays["sum.counts"]
        scores = match_metrics(batch, arrays["sum.evaluations"])
        bounds = batch.point_bounds
        for index, numbers in enumerate(batch.points):
            lanes, scenario = slice(*bounds[index : index + 2]), self.study.points[numbers.point].scenario
            reader, own_rows = MetricReader(scenario, batch, population), rows[lanes]
            metrics = {name: values[lanes] for name, values in scores.items()}
            for place, (name, values) in enumerate(
                (metrics | reader.read(measured[:, lanes], times.measured_rounds)).items()
            ):
                self._metrics[name][own_rows] = values
                self._first_seen[name] = min(self._first_seen.get(name, (self.study.rows, 0)), (own_rows[0], place))
            if scenario.measure.require_bonus:
                self._included[own_rows] = earned_bonus(warm_up[:, lanes])
            self._series.add(numbers.point, reader, arrays["sum.series"][:, :, index].T, len(own_rows), times.bin_ends)
        if scores:
            keys = dict(
                zip(("point", "trial"), np.repeat(self.study.locate(rows), len(times.evaluations), axis=1), strict=True)
            )
            curve = {"games": arrays["sum.evaluations"][:, TRAINING_GAMES]} | learning_curve(arrays["sum.evaluations"])
            curve = {name: values.T.ravel() for name, values in curve.items()}
            rounds = np.tile(times.evaluations, batch.lanes)
            self._pieces["evaluation"].append((rows[0], pd.DataFrame(keys | {"round": rounds} | curve)))
        if len(batch.recorded):
            tables = AgentTables(self.study.points[batch.points[0].point].scenario, batch, population, arrays)
            first = rows[batch.recorded[0]]
            self._pieces["agents"].append((first, tables.agents()))
            self._pieces["traces"].append((first, tables.traces()))
            self._pieces["state_values"] += [(first, frame) for frame in tables.state_values()]
            self._tables |= _with_layouts(tables.pair_tables(), layout_of(batch.game))
            self._tables |= tables.group_tables()
            self._frames |= tables.frames()
        self.pending[rows] = False

    def results(self, run: dict[str, Any]) -> Results:
        study, names = self.study, sorted(self._metrics, key=self._first_seen.__getitem__)
        swept = _swept_columns(study)
        point, trial = study.locate(np.arange(study.rows))
        trials = pd.concat(
            [
                pd.DataFrame({"point": point, "trial": trial}, copy=False),
                swept.take(point).reset_index(drop=True),
                pd.DataFrame({"included": self._included} | {name: self._metrics[name] for name in names}, copy=False),
            ],
            axis=1,
        )
        series = self._series.frame(names)
        series = pd.concat(
            [series.iloc[:, :1], swept.take(series["point"]).reset_index(drop=True), series.iloc[:, 1:]], axis=1
        )
        frames = {name: _in_order(self._pieces[name]) for name in ("agents", "traces", "state_values", "evaluation")}
        run = study_facts(study) | run | {"swept": list(swept), "metrics": names}
        frames |= {"scenario": scenario_text(study.scenario), "trials": trials, "series": series}
        return Results(
            run=run,
            summary=summarise(swept, run, frames),
            tables=dict(sorted(self._tables.items())),
            frames=self._frames,
            **frames,
        )


def _with_layouts(tables: dict[str, np.ndarray], layout: str) -> dict[str, np.ndarray]:
    """By which a later run knows whether an agent's tables fit."""
    return tables | {f"{key.rpartition('/')[0]}/layout": np.array(layout) for key in tables}


def _swept_columns(study: Study) -> pd.DataFrame:
    columns = {}
    for name in study.scenario.sweep:
        values = [point.swept[name] for point in study.points]
        is_mixed = (
            len({str if isinstance(value, str) else bool if isinstance(value, bool) else float for value in values}) > 1
        )
        columns["swept_trials" if name == "trials" else name] = list(map(str, values)) if is_mixed else values
    return pd.DataFrame(columns, index=range(len(study.points)))


def _in_order(pieces: list[tuple[int, pd.DataFrame]]) -> pd.DataFrame:
    if len(pieces) <= 1:
        return pieces[0][1] if pieces else pd.DataFrame()
    frame = pd.concat([piece for _, piece in sorted(pieces, key=lambda piece: piece[0])], ignore_index=True)
    keys = [frame[name].to_numpy() for name in ("agent", "trial", "point") if name in frame]
    order = np.lexsort(keys)
    return frame if (np.diff(order) == 1).all() else frame.take(order).reset_index(drop=True)
