"""The fingerprint of a run: digests of all that decides its numbers, so that it is never resumed with anything else.

Its files cover the scenario and the plug-ins' code. What no file covers is digested as the values that reach the
engine. Nothing here may depend on the placement, or on how this version of mas lays those values out.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mas.engine.plan.study import Study
from mas.engine.plan.transitions import transitions_of
from mas.errors import BadInput
from mas.results.rule_digests import compiled_parts, digest_of, own_fields, own_members
from mas.rules.base import Rule
from mas.rules.files import file_digest
from mas.rules.games import Game, MatrixGame, StateGame
from mas.rules.learners import Learner
from mas.rules.observations import Observation
from mas.rules.tables import Setting, Table
from mas.scenario.coherence import rules_of
from mas.scenario.loading import shipped
from mas.scenario.messages import located

SAMPLED_GRAPHS = 100
"""Of each generator that is built in, and of the later trials of a user's. A change in how it draws shows in any."""
_TRAITS = (
    *("chances", "ignores_state", "is_random", "looks_ahead", "needs_all_neighbours", "needs_one_opponent"),
    *("needs_values", "per_neighbour", "role_model", "sees_everyone"),
)
"""The class attributes that the engine reads."""

Digests = dict[str, str]
"""By the words that name each part in a message."""


def changed(what: object) -> BadInput:
    advice = "Put it back as it was, or start a new run."
    return BadInput(f"{what} has changed since the run began, so going on would mix two different runs. {advice}")


def whole(inputs: dict[str, Digests]) -> str:
    """One digest for those of the files and the study."""
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


def file_digests(paths: Iterable[Path], folder: Path) -> Digests:
    """Files within the folder go by their place in it, so that it can be moved."""
    return {str(path.relative_to(folder) if path.is_relative_to(folder) else path): file_digest(path) for path in paths}


def check_files(digests: Digests, folder: Path) -> None:
    """An original outside the folder may be gone, since its copy is what runs. A shipped one changes with mas."""
    shipped_folders = {path.parent for path in shipped().values()}
    for name, digest in digests.items():
        if (path := folder / name).parent in shipped_folders:
            continue
        if path.is_file() and file_digest(path) != digest:
            raise changed(path)
        if not path.is_file() and not Path(name).is_absolute():
            raise BadInput(f"{path} is missing, and the run cannot go on without it")


def study_digests(study: Study) -> Digests:
    parts: dict[str, dict[str, None]] = defaultdict(dict)
    with located(study.scenario._source):
        for name, digest in (*_rules(study), *_graphs(study), *_first_tables(study)):
            parts[name][digest] = None
    return {name: digest_of(list(digests)) for name, digests in parts.items()}


def check_study(digests: Digests, study: Study) -> None:
    found = study_digests(study)
    for name in found | digests:
        if found.get(name) != digests.get(name):
            raise changed(name)


def _rules(study: Study) -> Iterator[tuple[str, str]]:
    describe_class, seen = cache(_class_digest), set()
    for point in study.points:
        for path, rule in rules_of(point.scenario):
            if rule.is_built_in():
                continue
            name = f"the rule {type(rule).__name__}"
            if id(rule) not in seen:
                seen.add(id(rule))
                digest, attributes = describe_class(type(rule))
                values = [getattr(rule, attribute) for attribute in attributes]
                yield name, digest_of([digest, values, _tabulated(rule) if isinstance(rule, Game) else None])
            if path[0] == "evaluate" and isinstance(rule, Learner):
                game: Any = point.scenario.game
                setting = Setting(game, 1, len(game.state_names()), len(game.action_names()))
                yield name, digest_of([rule.first_values(table, setting) for table in _own_tables(rule)])


def _class_digest(rule: type[Rule]) -> tuple[str, list[str]]:
    """And the attributes to read from each instance, which may be properties."""
    methods, attributes = compiled_parts(rule)
    own = own_members(rule)
    # What these two give depends on the agent, so their code stands in for their values.
    sizes = {name: table.shape for name, table in sorted(own.items()) if isinstance(table, Table)}
    states = own.get("state_names") if issubclass(rule, Observation) else None
    traits = [getattr(rule, name, None) for name in _TRAITS]
    parents = [parent.__name__ for parent in rule.__mro__ if issubclass(parent, Rule) and parent.kind]
    return digest_of([methods, sizes, states, traits, parents]), [*attributes, *own_fields(rule)]


def _tabulated(game: Game) -> list[Any]:
    """All that the engine takes from a game's ordinary Python."""
    values: list[Any] = [list(game.action_names())]
    if isinstance(game, MatrixGame):
        values.append(np.array(game.matrices()))
    if isinstance(game, StateGame):
        world = transitions_of(game)
        values += [np.asarray(array, float) for array in (world.moves, world.endings, world.starts, world.symmetries)]
        values += [list(game.state_names()), game.step_limit(), game.evaluation_draw_chance()]
    return values


def _graphs(study: Study) -> Iterator[tuple[str, str]]:
    seen, sampled = set(), Counter[type]()
    for index, (_, scenario) in enumerate(study.points):
        topology = scenario.topology
        is_users = not topology.is_built_in()
        for trial in range(scenario.trials if is_users and topology.resamples else 1):
            key = id(topology), topology.graph_seed(scenario.seed, trial)
            is_sample = trial > 0 or not is_users
            if key in seen or (is_sample and sampled[type(topology)] >= SAMPLED_GRAPHS):
                break
            seen.add(key)
            sampled[type(topology)] += is_sample
            yield "the graph", study.graph(index, trial).digest


def _first_tables(study: Study) -> Iterator[tuple[str, str]]:
    found = []
    for point_set in study.point_sets:
        groups = (group for point in point_set.points for group in study.points[point].scenario.agents.values())
        if any(_own_tables(group.learner) for group in groups):
            found += study.batch(study.row_starts[point_set.points])[0].points
    for numbers in sorted(found, key=lambda numbers: numbers.point):
        agents = study.points[numbers.point].scenario.agents
        names = sorted({name for group in agents.values() for name in _own_tables(group.learner)})
        if names:
            tables = [[tables[name] for name in names if name in tables] for tables in numbers.initial]
            yield "a learner's first table", digest_of(tables)


def _own_tables(learner: Learner) -> list[str]:
    """Those whose first values the scenario's text does not settle."""
    return [] if learner.is_built_in() and vars(learner).get("start_from") is None else list(learner.tables())
