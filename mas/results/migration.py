"""From a checkpoint in format 1 to the present one."""

import numpy as np

from mas.engine.block.recorder import AGENT_TOTALS
from mas.engine.block.snapshot import Snapshot
from mas.engine.plan.batch import Batch
from mas.engine.plan.counters import Counters
from mas.engine.plan.population import Population
from mas.engine.plan.study import Study
from mas.rules.base import Rule
from mas.rules.games import GroupGame
from mas.rules.imitation import Fermi
from mas.scenario.coherence import rules_of


def changed_by_a_fix(study: Study) -> str | None:
    """What a fix has changed in this study's numbers since format 1, if anything."""
    for _, scenario in study.points:
        groups = scenario.agents.values()
        if isinstance(scenario.game, GroupGame) or scenario.measure.metrics:
            return "a group game's payoffs and a plug-in's metrics are now added up exactly"
        imitators = {type(group.learner) for group in groups if group.learner.role_model}
        if imitators - {Fermi} or (
            imitators and (scenario.timing.takes_turns or any(group.shaping for group in groups))
        ):
            return "imitators now compare rewards, break ties alike in any unit, and start from their first action"
        if rule := next((type(rule) for _, rule in rules_of(scenario) if _lost_a_promise(type(rule))), None):
            return f"{rule.__name__} no longer inherits {' or '.join(rule.promises)}"
    return None


def _lost_a_promise(rule: type[Rule]) -> bool:
    """Whether a flag is back at its family's default, though a class in between had set it."""
    flags = ([vars(parent)[flag] for parent in rule.__mro__ if flag in vars(parent)] for flag in rule.promises)
    return any(values[0] == values[-1] and len(set(values)) > 1 for values in flags)


def upgraded(arrays: Snapshot, batch: Batch, population: Population, round_: int | None) -> Snapshot:
    """A batch that was paused after `round_`, or with None the results of a finished one. It has no sums."""
    times, played = batch.timetable, batch.timetable.rounds if round_ is None else round_
    new = {
        name.replace("seat", "slot", 1) if name.startswith("seat.") else name: array for name, array in arrays.items()
    }
    new = {f"group{name[6:]}" if name.startswith("cohort") else name: array for name, array in new.items()}
    warm_up, measured, series = *new.pop("sum.totals").copy(), new["sum.series"].copy()
    bin_rounds = np.diff(np.minimum(times.bin_ends, played), prepend=0)
    _complete(warm_up, min(played, times.first_measured - 1), batch, population)
    _complete(measured, max(played - times.first_measured + 1, 0), batch, population)
    _complete(series.swapaxes(0, 1), np.outer(bin_rounds, np.diff(batch.point_bounds)), batch, population)
    payoffs = new.get("slot.agent_payoffs", np.zeros((population.slots, 0)))
    totals = *new.pop("slot.counts").transpose(2, 0, 1), payoffs if round_ is None else payoffs[:, batch.recorded]
    new |= {f"slot.{name}": array for name, array in zip(AGENT_TOTALS, totals, strict=True)}
    return new | {"sum.warm_up_counts": warm_up, "sum.counts": measured, "sum.series": series}


def _complete(counts: np.ndarray, rounds: np.ndarray | int, batch: Batch, population: Population) -> None:
    """Format 1 left out the counts that follow from the others, and kept a state game's bonuses by group."""
    counters, actions = Counters.of(batch.spec, batch.game), batch.spec.actions
    for group in range(counters.groups):
        own, members = counters.of_group(counts, group), population.group_of_slot == group
        chosen, outcomes = own[:actions], own[counters.group_rows.outcomes :]
        if batch.spec.form == "state":
            counts[-1] += own[actions]
            own[actions] = 0
            continue
        outcomes[0] = rounds * int(population.degrees[members].sum()) - outcomes[1:].sum(axis=0)
        if batch.spec.timing.by_edge:
            chosen[:] = outcomes.reshape(actions, actions, *outcomes.shape[1:]).sum(axis=1)
        else:
            chosen[0] = rounds * int(members.sum()) - chosen[1:].sum(axis=0)
