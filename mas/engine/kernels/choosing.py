"""How one cell chooses its action."""

import math
from collections.abc import Callable
from typing import Any

from mas.engine.draws import CHOICE, NOISE, SLIP, WORD, below, draw, uniform
from mas.engine.kernels.dice import leaning_of
from mas.engine.memory import NO_ACTION, BlockMemory, CohortMemory
from mas.engine.plan.spec import Role
from mas.rules.events import Option
from mas.rules.maths import scratch

Key = tuple[int, int]
Choice = tuple[int, bool]
"""An action, and whether the rules failed to give a valid one."""


def state_reader(role: Role) -> Callable[[BlockMemory, int], int]:
    """Like `action_reader`, it tells the compiler the range."""
    has_states, last = role.states > 1, role.states - 1

    def state_of(block: BlockMemory, cell: int) -> int:
        return min(block.states[cell] & WORD, last) if has_states else 0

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


def deciding(role: Role) -> Callable[[CohortMemory, int, int, int, int], Choice]:
    """The functions take a lot, from `dice.rolling`."""
    actions, learner_of, weigh, sample = role.actions, role.learner, weighing(role), sampler(role.actions)

    def decide(cohort: CohortMemory, cell: int, at: int, state: int, bits: int) -> Choice:
        weights = scratch(1, actions)[0]
        weigh(cohort, cell, at, state, True, weights)
        return sample(weights, bits)

    def decide_by_die(cohort: CohortMemory, cell: int, at: int, state: int, die: int) -> Choice:
        return int(die & leaning_of(learner_of(cohort, cell, at).q[state]) != 0), False

    return decide_by_die if role.has_dice else decide


def choosing(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, Key, int, int], Choice]:
    actions, first_odds, noise = role.actions, role.first_odds, role.noise
    has_first_odds, has_noise, looks_ahead = bool(first_odds), bool(noise), role.learner_class.looks_ahead
    state_of, decide, sample = state_reader(role), deciding(role), sampler(actions)
    keeps_leanings = role.keeps_leanings

    def choose(block: BlockMemory, cohort: CohortMemory, cell: int, at: int, key: Key, round_: int, lot: int) -> Choice:
        """The action as it comes out. `lot` is from the cell's CHOICE draw."""
        if looks_ahead and block.planned[cell] != NO_ACTION:
            action, faulty = block.planned[cell], False
        elif keeps_leanings:
            action, faulty = int(lot & block.leanings[cell] != 0), False
        else:
            action, faulty = decide(cohort, cell, at, state_of(block, cell), lot)
        if has_first_odds and round_ <= 1:
            odds = first_odds(cohort.parameters, cohort.width, at)[0]  # type: ignore[misc]
            action, faulty = sample(odds, draw(key[0], key[1], round_, CHOICE))
        if has_noise:
            chance = noise(cohort.parameters, cohort.width, at)[0, 0]  # type: ignore[misc]
            other = below(draw(key[0], key[1], round_, SLIP), actions - 1)
            action = other + (other >= action) if uniform(draw(key[0], key[1], round_, NOISE)) < chance else action
        return action, faulty

    return choose
