"""A whole scenario as work to do. Its rows are its points' trials, in order; batches are cut from them on demand."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mas.engine.batch import Batch, PointNumbers
from mas.engine.casting import Casting, Venue, cast
from mas.engine.design import form_of, setting_of
from mas.engine.family import Family, kinship
from mas.engine.recording import check_traces, recorded_lanes, recorded_trials, traced_agents, traced_seats
from mas.engine.seating import Seating, seat
from mas.engine.timetable import timetable
from mas.engine.user_rules import read_afresh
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
"""With more seats too many sit out each turn, and with fewer lanes the loops are too short."""
KEPT_EDGES = 30_000_000
"""Graphs stay in memory up to this many edges in all. Beyond it they are built again when needed."""


class Study:
    def __init__(self, scenario: Scenario) -> None:
        """Checks all that can be checked before a run, and raises `BadInput`."""
        self.scenario = scenario
        self.points: list[Point] = points(scenario)
        self.row_starts = np.cumsum([0, *(point.scenario.trials for point in self.points)])
        self._graphs: dict[tuple[str, int], Graph] = {}
        self._seating = lru_cache(4)(self._seat)
        self._numbers = lru_cache(len(self.points))(self._cast)
        with located(scenario._source):
            if self.rows > MAX_ROWS:
                raise BadInput(f"come to {self.rows:,} over the sweep, but may be at most {MAX_ROWS:,}", ["trials"])
            read_afresh(self.points)
        kin: dict[str, int] = {}
        self._first_of_kin = [kin.setdefault(kinship(point.scenario), at) for at, point in enumerate(self.points)]
        self._kin_sizes = Counter(self._first_of_kin)
        self.families = self._families()

    @property
    def rows(self) -> int:
        return int(self.row_starts[-1])

    @cached_property
    def updates(self) -> int:
        return sum(family.updates for family in self.families)

    @property
    def notes(self) -> list[str]:
        """What was done to the graphs to make them simple."""
        return list(dict.fromkeys(note for family in self.families for note in family.notes))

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

    def seating(self, point: int, trial: int = 0) -> Seating:
        return self._seating(self._first_of_kin[point], trial if self.points[point].scenario.topology.resamples else 0)

    def _seat(self, point: int, trial: int) -> Seating:
        with located(self.scenario._source, self.points[point].swept):
            return seat(self.points[point].scenario, self.graph(point, trial))

    def _cast(self, point: int, venue: Venue) -> tuple[Casting, PointNumbers]:
        swept, scenario = self.points[point]
        with located(self.scenario._source, swept):
            casting = cast(scenario, venue)
            initial = [
                _initial_tables(scenario, cohort.group, setting_of(scenario, cohort)) for cohort in venue.cohorts
            ]
        return casting, PointNumbers(point, scenario.seed, casting.numbers, initial)

    def _casting(self, point: int, seating: Seating) -> tuple[Casting, PointNumbers]:
        scenario, kin = self.points[point].scenario, self._kin_sizes[self._first_of_kin[point]]
        trials = 1 if scenario.topology.resamples else scenario.trials
        is_async = scenario.schedule == "async"
        abreast = is_async and seating.seats <= ABREAST_SEATS and trials * kin >= ABREAST_LANES
        shared = kin == 1 or (trials >= SHARED_TRIALS and (abreast or not is_async))
        return self._numbers(point, Venue(seating.cohorts, seating.is_pair, shared, abreast))

    def _families(self) -> list[Family]:
        families: dict[Any, Family] = {}
        for point in sorted(range(len(self.points)), key=self._first_of_kin.__getitem__):
            (swept, scenario), seating = self.points[point], self.seating(point)
            casting = self._casting(point, seating)[0]
            key = self._first_of_kin[point], casting.design, casting.roles
            if (family := families.get(key)) is None:
                family = families[key] = Family.empty(scenario, seating, casting)
                with located(self.scenario._source, swept):
                    check_traces(scenario, seating, len(self.points))
            family.points.append(point)
            family.lanes += scenario.trials
        return list(families.values())

    def split(self, pending: np.ndarray, lanes_of: Callable[[Family], int]) -> Iterator[tuple[Family, np.ndarray]]:
        """Cuts the rows that `pending` marks into batches of at most `lanes_of(family)`."""
        for family in self.families:
            rows = np.concatenate([np.arange(*self.row_starts[point : point + 2]) for point in family.points])
            rows, size = rows[pending[rows]], lanes_of(family)
            runs, (point_of, trials) = [rows], self.locate(rows)
            if family.scenario.topology.resamples:
                runs = _by_trial(rows, trials, 1)
            elif (twins := min(family.twins, size)) > 1:
                groups = np.split(np.arange(len(rows)), np.searchsorted(point_of, family.points[twins::twins]))
                runs = [run for group in groups for run in _by_trial(rows[group], trials[group], size // twins)]
            elif family.design.shares_parameters and size < family.scenario.trials:
                runs = np.split(rows, np.searchsorted(point_of, family.points[1:]))
            for run in runs:
                yield from ((family, run[start : start + size]) for start in range(0, len(run), size))

    def locate(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The point and the trial of each row."""
        point = np.searchsorted(self.row_starts, rows, side="right") - 1
        return point, rows - self.row_starts[point]

    def batch(self, rows: np.ndarray) -> tuple[Batch, Seating]:
        point_of, trials = self.locate(rows)
        ids, point_of = np.unique(point_of, return_inverse=True)
        first, scenario = int(ids[0]), self.points[ids[0]].scenario
        seating = self.seating(first, int(trials[0]))
        castings = [self._casting(point, seating) for point in ids.tolist()]
        kept, agents = recorded_trials(scenario), traced_agents(scenario, seating)
        # The frames are those of the first point's first recorded trial.
        is_framed = kept and first == 0 and form_of(scenario) != "state"
        framed = next(iter(np.flatnonzero(rows == kept[0]).tolist()), None) if is_framed else None
        batch = Batch(
            design=castings[0][0].design,
            roles=castings[0][0].roles,
            players=tuple(cohort.player for cohort in seating.cohorts),
            game=scenario.game,
            evaluate=scenario.evaluate,
            timetable=timetable(
                scenario, len(self.points), len(kept) * len(agents), seating.graph.n * (framed is not None)
            ),
            points=[numbers for _, numbers in castings],
            point_of=point_of,
            trials=trials,
            recorded=recorded_lanes(scenario, trials),
            traced=traced_seats(agents, seating),
            framed=framed,
        )
        return batch, seating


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
