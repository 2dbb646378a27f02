"""A whole scenario as work to do. Its rows are its points' trials, in order; batches are cut from them on demand."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mas.engine.batch import Batch, PointNumbers
from mas.engine.design import Casting, Design, cast, form_of, setting_of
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
MAX_TRACE_ROWS = 10**8
SHARED_TRIALS = 48
"""With this many trials, a point fills vectors by itself."""
VECTOR_SEATS = 100
"""With this many seats, so does a single trial."""
KEPT_EDGES = 30_000_000
"""Graphs stay in memory up to this many edges in all. Beyond it they are built again when needed."""


@dataclass(frozen=True, eq=False)
class Family:
    """Points that can share a block. Where each trial has its own graph, the sizes are the first one's."""

    points: list[int]
    scenario: Scenario
    design: Design
    lanes: int
    agents: int
    seats: int
    edges: int
    table_entries: int
    """Per lane."""
    updates_per_round: int
    """Per lane."""
    max_degree: int
    notes: tuple[str, ...]

    @property
    def recorded_lanes(self) -> int:
        return len(self.points) * _recorded_count(self.scenario)

    @property
    def cell_rounds(self) -> int:
        return self.lanes * self.scenario.rounds * self.seats

    @property
    def updates(self) -> int:
        return self.lanes * self.scenario.rounds * self.updates_per_round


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
        self._first_of_kin = [kin.setdefault(_kinship(point.scenario), at) for at, point in enumerate(self.points)]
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

    def _cast(self, point: int, cohorts: Any, is_pair: bool, is_large: bool) -> tuple[Casting, PointNumbers]:
        swept, scenario = self.points[point]
        shared = len(self.points) == 1 or scenario.trials >= SHARED_TRIALS or is_large
        with located(self.scenario._source, swept):
            casting = cast(scenario, cohorts, is_pair, shared)
            initial = [_initial_tables(scenario, cohort.group, setting_of(scenario, cohort)) for cohort in cohorts]
        return casting, PointNumbers(point, scenario.seed, casting.numbers, initial)

    def _families(self) -> list[Family]:
        members: dict[Any, list[int]] = {}
        sizes: dict[Any, dict[str, Any]] = {}
        for point in sorted(range(len(self.points)), key=self._first_of_kin.__getitem__):
            seating = self.seating(point)
            casting, _ = self._numbers(point, seating.cohorts, seating.is_pair, seating.seats >= VECTOR_SEATS)
            key = self._first_of_kin[point], casting.design, casting.roles
            members.setdefault(key, []).append(point)
            if key not in sizes:
                sizes[key] = _sizes(seating, casting)
                self._traced_seats(point, seating)
        return [
            Family(ids, self.points[ids[0]].scenario, key[1], int(np.diff(self.row_starts)[ids].sum()), **sizes[key])
            for key, ids in members.items()
        ]

    def _traced_seats(self, point: int, seating: Seating) -> np.ndarray:
        """An agent's trace is that of its first seat."""
        swept, scenario = self.points[point]
        chosen, graph = scenario.record.agents, seating.graph
        with located(self.scenario._source, swept), under("record"):
            if isinstance(chosen, tuple):
                agents = graph.find(chosen)
                if (agents < 0).any():
                    raise BadInput(f'names "{chosen[agents.argmin()]}", which is not a node of the graph', ["agents"])
            else:
                agents = np.arange(graph.n if chosen == "all" else min(chosen, graph.n))
            samples = scenario.rounds // (scenario.record.every or scenario.rounds)
            if (rows := samples * len(agents) * _recorded_count(scenario) * len(self.points)) > MAX_TRACE_ROWS:
                raise BadInput(f"asks for {rows:,} rows of traces, but at most {MAX_TRACE_ROWS:,} can be kept")
        return np.searchsorted(seating.agent, np.unique(agents[graph.degrees[agents] > 0]))

    def split(self, pending: np.ndarray, lanes_of: Callable[[Family], int]) -> Iterator[tuple[Family, np.ndarray]]:
        """Cuts the rows that `pending` marks into batches of at most `lanes_of(family)`."""
        for family in self.families:
            rows = np.concatenate([np.arange(*self.row_starts[point : point + 2]) for point in family.points])
            rows, size = rows[pending[rows]], lanes_of(family)
            runs = [rows]
            if family.scenario.topology.resamples:
                trials = self.locate(rows)[1]
                runs = np.split(rows[np.argsort(trials, kind="stable")], np.cumsum(np.bincount(trials))[:-1])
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
        castings = [
            self._numbers(point, seating.cohorts, seating.is_pair, seating.seats >= VECTOR_SEATS)
            for point in ids.tolist()
        ]
        traced, chosen = self._traced_seats(first, seating), scenario.record.trials
        if isinstance(chosen, tuple):
            recorded = np.flatnonzero(np.isin(trials, list(map(int, chosen))))
        else:
            recorded = np.flatnonzero(trials < (MAX_ROWS if chosen == "all" else chosen))
        framed_row = min(map(int, chosen), default=-1) if isinstance(chosen, tuple) else 0 if chosen else -1
        framed = next(iter(np.flatnonzero(rows == framed_row).tolist()), None) if form_of(scenario) != "state" else None
        traces = _recorded_count(scenario) * (min(seating.graph.n, 8) if scenario.topology.resamples else len(traced))
        batch = Batch(
            design=castings[0][0].design,
            roles=castings[0][0].roles,
            players=tuple(cohort.player for cohort in seating.cohorts),
            game=scenario.game,
            evaluate=scenario.evaluate,
            timetable=timetable(scenario, len(self.points), traces, 0 if framed is None else seating.graph.n),
            points=[numbers for _, numbers in castings],
            point_of=point_of,
            trials=trials,
            recorded=recorded,
            traced=traced,
            framed=framed,
        )
        return batch, seating


def _recorded_count(scenario: Scenario) -> int:
    chosen = scenario.record.trials
    return (
        len(chosen)
        if isinstance(chosen, tuple)
        else scenario.trials
        if chosen == "all"
        else min(chosen, scenario.trials)
    )


def _kinship(scenario: Scenario) -> str:
    """Equal for points with the same seating and timetable."""
    groups = [(name, g.nodes, g.share, g.hubs, g.learner.per_neighbour) for name, g in scenario.agents.items()]
    draws_seats = any(group.share is not None for group in scenario.agents.values())
    seeds = scenario.topology.graph_seed(scenario.seed, 0), scenario.seed if draws_seats else None
    game = scenario.game if form_of(scenario) == "state" else scenario.game.action_names()
    times = (
        scenario.schedule,
        scenario.rounds,
        scenario.first_measured,
        scenario.record,
        scenario.evaluate,
        _recorded_count(scenario),
    )
    return repr((scenario.topology, seeds, groups, game, times))


def _sizes(seating: Seating, casting: Casting) -> dict[str, Any]:
    roles = [casting.design.roles[role] for role in casting.roles]
    learns = np.array([role.learner_class.defines("learn") for role in roles])
    steps = seating.cohort_ends if casting.design.schedule == "async" else seating.cohort_sizes
    return {
        "agents": seating.graph.n,
        "seats": seating.seats,
        "edges": len(seating.edges),
        "table_entries": int(seating.cohort_sizes @ [role.table_entries for role in roles]),
        "updates_per_round": int(steps[learns].sum()),
        "max_degree": int(seating.graph.degrees.max()),
        "notes": seating.graph.notes,
    }


def _initial_tables(scenario: Scenario, group: str, setting: Setting) -> dict[str, Any]:
    learner, initial = scenario.agents[group].learner, {}
    for name in learner.tables():
        with under("agents", group, "learner"):
            values = learner.first_values(name, setting)
            initial[name] = values if isinstance(values, Uniform) else np.asarray(values, float)
    return initial
