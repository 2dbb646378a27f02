"""How one cell chooses its action."""

import math
from collections.abc import Callable
from typing import Any

from mas.engine.buffers import BAD_ODDS, NO_ACTION, BlockMemory, CohortMemory
from mas.engine.design import Role
from mas.engine.draws import NOISE, SLIP, below, centred, draw, uniform
from mas.engine.hints import select
from mas.engine.kernels.spans import report_fault
from mas.rules.events import Option
from mas.rules.maths import scratch

Key = tuple[int, int]
Choice = tuple[int, bool]
"""An action, and whether the rules failed to give a valid one."""


def state_reader(role: Role) -> Callable[[BlockMemory, int], int]:
    has_states = role.states > 1

    def state_of(block: BlockMemory, cell: int) -> int:
        return block.states[cell] if has_states else 0

    return state_of


def action_reader(role: Role) -> Callable[[int], int]:
    """Tells the compiler the range of a stored action, which spares it every check of one."""
    last = role.actions - 1

    def as_action(stored: int) -> int:
        return stored & 1 if last == 1 else min(stored, last)

    return as_action


def weighing(role: Role) -> Callable[[CohortMemory, int, int, int, bool, Any], None]:
    actions, learner_of, exploration_of = role.actions, role.learner, role.exploration
    is_greedy = role.learner_class.is_greedy()

    def weigh(cohort: CohortMemory, cell: int, at: int, state: int, explores: bool, weights: Any) -> None:
        """Fills a row with numbers in proportion to the actions' probabilities."""
        learner, exploration = learner_of(cohort, cell, at), exploration_of(cohort, cell, at)
        if is_greedy:
            values = learner.q[state]
            best, ties = max(values), 0.0
            for action in range(actions):
                ties += 1.0 if values[action] == best else 0.0
            share = (0.5 if values[0] == values[1] else 1.0) if actions == 2 else 1 / ties
            for action in range(actions):
                greedy = share if values[action] == best else 0.0
                option = Option(action, actions, greedy, values[action], best)
                weights[action] = exploration.weight(option) if explores else greedy
        else:
            for action in range(actions):
                weights[action] = learner.probability(state, action)
            # Negative ones would otherwise cancel, or hide behind the exploration.
            total = sum(weights) if min(weights) >= 0 else math.nan
            for action in range(actions):
                greedy = weights[action] / total
                weights[action] = exploration.weight(Option(action, actions, greedy, 0.0, 0.0)) if explores else greedy

    return weigh


def sampler(actions: int) -> Callable[[Any, int], Choice]:
    def sample(weights: Any, bits: int) -> Choice:
        """In proportion to the weights, which must be finite and at least 0, and not all 0."""
        total = sum(weights)
        threshold = uniform(bits) * total
        action, running = 0, -0.0
        for passed in range(actions - 1):
            running += weights[passed]
            action += running <= threshold
        return action, not (threshold < total) & (min(weights) >= 0)

    return sample


def has_fixed_odds(role: Role) -> bool:
    """Whether the odds depend only on which of two values is higher, and so can be worked out ahead for a lane."""
    needs_values = role.exploration.rule.needs_values  # type: ignore[attr-defined]
    return role.actions == 2 and role.learner_class.is_greedy() and not needs_values


def setting_odds(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int], None]:
    exploration_of, is_needed, odds_of = role.exploration, has_fixed_odds(role), role.odds

    def set_odds(block: BlockMemory, cohort: CohortMemory, first: int, last: int) -> None:
        """The centred draw from which the second action is played: if it is better, as good, or worse."""
        if is_needed:
            for case in range(3):
                for at in range(first, last):
                    exploration = exploration_of(cohort, cohort.first_cell, at)
                    weight = exploration.weight(Option(0, 2, case / 2, 0.0, 0.0))
                    total = weight + exploration.weight(Option(1, 2, 1 - case / 2, 0.0, 0.0))
                    odds_of(cohort.odds, cohort.width, at)[0, case] = weight / total * 2.0**32 - 2.0**31
                    report_fault(block, cohort, not (0 <= weight <= total) & (0 < total < math.inf), BAD_ODDS)

    return set_odds


def deciding(role: Role) -> Callable[[CohortMemory, int, int, int, int], Choice]:
    actions, learner_of, weigh, sample = role.actions, role.learner, weighing(role), sampler(role.actions)
    odds_of = role.odds

    def decide(cohort: CohortMemory, cell: int, at: int, state: int, bits: int) -> Choice:
        weights = scratch(1, actions)[0]
        weigh(cohort, cell, at, state, True, weights)
        return sample(weights, bits)

    def decide_by_odds(cohort: CohortMemory, cell: int, at: int, state: int, bits: int) -> Choice:
        values, odds = learner_of(cohort, cell, at).q[state], odds_of(cohort.odds, cohort.width, at)[0]
        limit = select(values[0] < values[1], odds[0], select(values[0] == values[1], odds[1], odds[2]))
        return int(centred(bits) >= limit), False

    return decide_by_odds if has_fixed_odds(role) else decide


def choosing(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, Key, int, int], Choice]:
    actions, first_odds, noise = role.actions, role.first_odds, role.noise
    has_first_odds, has_noise, looks_ahead = bool(first_odds), bool(noise), role.learner_class.looks_ahead
    state_of, decide, sample = state_reader(role), deciding(role), sampler(actions)

    def choose(
        block: BlockMemory, cohort: CohortMemory, cell: int, at: int, key: Key, round_: int, bits: int
    ) -> Choice:
        """The action as it comes out. `bits` is the cell's CHOICE draw."""
        if looks_ahead and block.planned[cell] != NO_ACTION:
            action, faulty = block.planned[cell], False
        else:
            action, faulty = decide(cohort, cell, at, state_of(block, cell), bits)
        if has_first_odds and round_ <= 1:
            action, faulty = sample(first_odds(cohort.parameters, cohort.width, at)[0], bits)  # type: ignore[misc]
        if has_noise:
            chance = noise(cohort.parameters, cohort.width, at)[0, 0]  # type: ignore[misc]
            other = below(draw(key[0], key[1], round_, SLIP), actions - 1)
            action = other + (other >= action) if uniform(draw(key[0], key[1], round_, NOISE)) < chance else action
        return action, faulty

    return choose
