"""A whole scenario as work to do. Its rows are its points' trials, in order; batches are cut from them on demand."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mas.engine.plan.batch import Batch, PointNumbers
from mas.engine.plan.point_sets import PointSet, kinship
from mas.engine.plan.population import Population, populate
from mas.engine.plan.recording import check_traces, recorded_lanes, recorded_trials, traced_agents, traced_slots
from mas.engine.plan.spec import form_of, setting_of
from mas.engine.plan.specialisation import Casting, Venue, cast
from mas.engine.plan.timetable import timetable
from mas.engine.plan.user_rules import read_afresh
from mas.errors import BadInput
from mas.rules.learners import Uniform
from mas.rules.tables import Setting
from mas.scenario.messages import located, under
from mas.scenario.model import Scenario
from mas.scenario.points import Point, points
from topologies import Graph, GraphError

MAX_ROWS = 10**8
SHARED_TRIALS = 160
"""With this many trials, a point fills vectors by itself."""
ABREAST_SEATS, ABREAST_LANES = 8, 16
"""With more slots too many sit out each turn, and with fewer lanes the loops are too short."""
KEPT_EDGES = 30_000_000
"""Graphs stay in memory up to this many edges in all. Beyond it they are built again when needed."""


class Study:
    def __init__(self, scenario: Scenario) -> None:
        """Checks all that can be checked before a run, and raises `BadInput`."""
        self.scenario = scenario
        self.points: list[Point] = points(scenario)
        self.row_starts = np.cumsum([0, *(point.scenario.trials for point in self.points)])
        self._graphs: dict[tuple[str, int], Graph] = {}
        self._population = lru_cache(4)(self._slot)
        self._numbers = lru_cache(len(self.points))(self._cast)
        with located(scenario._source):
            if self.rows > MAX_ROWS:
                raise BadInput(f"come to {self.rows:,} over the sweep, but may be at most {MAX_ROWS:,}", ["trials"])
            read_afresh(self.points)
        kin: dict[str, int] = {}
        self._first_of_kin = [kin.setdefault(kinship(point.scenario), at) for at, point in enumerate(self.points)]
        self._kin_sizes = Counter(self._first_of_kin)
        self.point_sets = self._point_sets()

    @property
    def rows(self) -> int:
        return int(self.row_starts[-1])

    @cached_property
    def updates(self) -> int:
        return sum(point_set.updates for point_set in self.point_sets)

    @property
    def notes(self) -> list[str]:
        """What was done to the graphs to make them simple."""
        return list(dict.fromkeys(note for point_set in self.point_sets for note in point_set.notes))

    def graph(self, point: int, trial: int = 0) -> Graph:
        scenario = self.points[point].scenario
        key = repr(scenario.topology), scenario.topology.graph_seed(scenario.seed, trial)
        if key not in self._graphs:
            while sum(len(graph.edges) + 10_000 for graph in self._graphs.values()) > KEPT_EDGES:
                self._graphs.popitem()
            try:
                self._graphs[key] = scenario.topology.graph(key[1])
            except GraphError as error:
                raise BadInput(f"cannot be used: {error}", ["topology"]) from None
        return self._graphs[key]

    def population(self, point: int, trial: int = 0) -> Population:
        return self._population(self._first_of_kin[point], trial if self.points[point].scenario.resamples else 0)

    def _slot(self, point: int, trial: int) -> Population:
        with located(self.scenario._source, self.points[point].swept):
            return populate(self.points[point].scenario, self.graph(point, trial), trial)

    def _cast(self, point: int, venue: Venue) -> tuple[Casting, PointNumbers]:
        swept, scenario = self.points[point]
        with located(self.scenario._source, swept):
            casting = cast(scenario, venue)
            initial = [
                _initial_tables(scenario, cohort.group, setting_of(scenario, cohort)) for cohort in venue.cohorts
            ]
        return casting, PointNumbers(point, scenario.seed, casting.numbers, initial)

    def _casting(self, point: int, population: Population) -> tuple[Casting, PointNumbers]:
        scenario, kin = self.points[point].scenario, self._kin_sizes[self._first_of_kin[point]]
        trials = 1 if scenario.resamples else scenario.trials
        is_async = scenario.schedule == "async"
        abreast = is_async and population.slots <= ABREAST_SEATS and trials * kin >= ABREAST_LANES
        shared = kin == 1 or (trials >= SHARED_TRIALS and (abreast or not is_async))
        return self._numbers(point, Venue(population.cohorts, population.is_pair, shared, abreast))

    def _point_sets(self) -> list[PointSet]:
        point_sets: dict[Any, PointSet] = {}
        for point in sorted(range(len(self.points)), key=self._first_of_kin.__getitem__):
            (swept, scenario), population = self.points[point], self.population(point)
            casting = self._casting(point, population)[0]
            key = self._first_of_kin[point], casting.spec, casting.roles
            if (point_set := point_sets.get(key)) is None:
                point_set = point_sets[key] = PointSet.empty(scenario, population, casting)
                with located(self.scenario._source, swept):
                    check_traces(scenario, population, len(self.points))
            point_set.points.append(point)
            point_set.lanes += scenario.trials
        return list(point_sets.values())

    def split(self, pending: np.ndarray, lanes_of: Callable[[PointSet], int]) -> Iterator[tuple[PointSet, np.ndarray]]:
        """Cuts the rows that `pending` marks into batches of at most `lanes_of(point_set)`."""
        for point_set in self.point_sets:
            rows = np.concatenate([np.arange(*self.row_starts[point : point + 2]) for point in point_set.points])
            rows, size = rows[pending[rows]], lanes_of(point_set)
            runs, (point_of, trials) = [rows], self.locate(rows)
            if point_set.scenario.resamples:
                runs = _by_trial(rows, trials, 1)
            elif (twins := min(point_set.twins, size)) > 1:
                groups = np.split(np.arange(len(rows)), np.searchsorted(point_of, point_set.points[twins::twins]))
                runs = [run for group in groups for run in _by_trial(rows[group], trials[group], size // twins)]
            elif point_set.spec.shares_parameters and size < point_set.scenario.trials:
                runs = np.split(rows, np.searchsorted(point_of, point_set.points[1:]))
            for run in runs:
                yield from ((point_set, run[start : start + size]) for start in range(0, len(run), size))

    def locate(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The point and the trial of each row."""
        point = np.searchsorted(self.row_starts, rows, side="right") - 1
        return point, rows - self.row_starts[point]

    def batch(self, rows: np.ndarray) -> tuple[Batch, Population]:
        point_of, trials = self.locate(rows)
        ids, point_of = np.unique(point_of, return_inverse=True)
        first, scenario = int(ids[0]), self.points[ids[0]].scenario
        population = self.population(first, int(trials[0]))
        castings = [self._casting(point, population) for point in ids.tolist()]
        kept, agents = recorded_trials(scenario), traced_agents(scenario, population)
        # The frames are those of the first point's first recorded trial.
        is_framed = kept and first == 0 and form_of(scenario) != "state"
        framed = next(iter(np.flatnonzero(rows == kept[0]).tolist()), None) if is_framed else None
        batch = Batch(
            spec=castings[0][0].spec,
            roles=castings[0][0].roles,
            players=tuple(cohort.player for cohort in population.cohorts),
            game=scenario.game,
            evaluate=scenario.evaluate,
            timetable=timetable(
                scenario, len(self.points), len(kept) * len(agents), population.graph.n * (framed is not None)
            ),
            points=[numbers for _, numbers in castings],
            point_of=point_of,
            trials=trials,
            recorded=recorded_lanes(scenario, trials),
            traced=traced_slots(agents, population),
            framed=framed,
        )
        return batch, population


def _by_trial(rows: np.ndarray, trials: np.ndarray, together: int) -> list[np.ndarray]:
    runs = trials // together
    return np.split(rows[np.argsort(runs, kind="stable")], np.cumsum(np.bincount(runs))[:-1])


def _initial_tables(scenario: Scenario, group: str, setting: Setting) -> dict[str, Any]:
    learner, initial = scenario.agents[group].learner, {}
    for name in learner.tables():
        with under("agents", group, "learner"):
            values = learner.first_values(name, setting)
            initial[name] = values if isinstance(values, Uniform) else np.asarray(values, float)
    return initial
