"""Says which rule gave something unusable. A vector loop cannot raise, so a kernel only leaves word of it."""

import numpy as np

from mas.compiler.layout import Binding
from mas.engine.memory import BAD_ODDS, BlockMemory
from mas.engine.plan.spec import KernelSpec, Role
from mas.errors import RuleFailed


def check_rules(spec: KernelSpec, memory: BlockMemory, round_: int) -> None:
    for cohort in memory.cohorts:
        role = spec.roles[cohort.role]
        for name, grid in role.learner.tables:
            if not np.isfinite(grid.view(cohort.values, cohort.stride)).all():
                sources = " or ".join(filter(None, ("its own learn", _names(role.shaping, role.group_game))))
                raise RuleFailed(
                    f"By round {round_:,}, the table {name} of {_names(role.learner)} held a value that is NaN or "
                    f"infinite. It came from {sources}."
                )
    cause, role_number = memory.fault
    if cause:
        explain = _bad_odds if cause == BAD_ODDS else _bad_value
        raise RuleFailed(f"By round {round_:,}, {explain(spec.roles[role_number])}.")


def _names(*bindings: Binding | None) -> str:
    return " or ".join(binding.rule.kind or binding.rule.__name__ for binding in bindings if binding)


def _bad_odds(role: Role) -> str:
    learner = role.learner_class
    if learner.defines("act") and not learner.defines("probability"):
        return f"{_names(role.learner)}'s act gave no valid action: it must be from 0 to {role.actions - 1}"
    source, method = (role.exploration, "weight") if learner.is_greedy() else (role.learner, "probability")
    return f"{_names(source)}'s {method} gave no valid action: its numbers must be finite, at least 0, and not all 0"


def _bad_value(role: Role) -> str:
    state = f"{_names(role.observation)} gave a state out of range (0 to {role.states - 1})" * bool(role.observation)
    scorers = _names(role.group_game, *role.metrics)
    return ", or ".join(filter(None, (state, scorers and f"{scorers} gave a number that is NaN or beyond ±2 billion")))
