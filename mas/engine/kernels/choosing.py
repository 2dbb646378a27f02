"""How one cell chooses its action."""

from collections.abc import Callable
from typing import Any

from mas.engine.buffers import NO_ACTION, BlockMemory, CohortMemory
from mas.engine.design import Role
from mas.engine.draws import CHOICE, NOISE, below, draw, uniform
from mas.rules.events import NONE, Option
from mas.rules.maths import scratch

Key = tuple[int, int]


def state_reader(role: Role) -> Callable[[BlockMemory, int], int]:
    has_states = role.states > 1

    def state_of(block: BlockMemory, cell: int) -> int:
        return block.states[cell] if has_states else 0

    return state_of


def action_reader(role: Role) -> Callable[[int], int]:
    """Tells the compiler the range of a stored action, which spares it every check of one."""
    last = role.actions - 1

    def as_action(stored: int) -> int:
        return (1 if stored else 0) if last == 1 else min(stored, last)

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
            total = sum(weights)
            for action in range(actions):
                greedy = weights[action] / total
                weights[action] = exploration.weight(Option(action, actions, greedy, 0.0, 0.0)) if explores else greedy

    return weigh


def sampler(actions: int) -> Callable[[Any, int], int]:
    def sample(weights: Any, bits: int) -> int:
        """An action in proportion to the weights, or NONE if they are not all finite and at least 0, or are all 0."""
        total = sum(weights)
        threshold = uniform(bits) * total
        action, running = 0, -0.0
        for passed in range(actions - 1):
            running += weights[passed]
            action += running <= threshold
        return action if (threshold < total) & (min(weights) >= 0) else NONE

    return sample


def deciding(role: Role) -> Callable[[CohortMemory, int, int, int, int], int]:
    actions, weigh, sample = role.actions, weighing(role), sampler(role.actions)

    def decide(cohort: CohortMemory, cell: int, at: int, state: int, bits: int) -> int:
        weights = scratch(1, actions)[0]
        weigh(cohort, cell, at, state, True, weights)
        return sample(weights, bits)

    return decide


def choosing(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, Key, int], int]:
    actions, first_odds, noise = role.actions, role.first_odds, role.noise
    has_first_odds, has_noise, looks_ahead = bool(first_odds), bool(noise), role.learner_class.looks_ahead
    state_of, decide, sample = state_reader(role), deciding(role), sampler(actions)

    def choose(block: BlockMemory, cohort: CohortMemory, cell: int, at: int, key: Key, round_: int) -> int:
        """The action as it comes out, or NONE if the rules gave no valid one."""
        bits = draw(key[0], key[1], round_, CHOICE)
        if looks_ahead and block.planned[cell] != NO_ACTION:
            action = block.planned[cell]
        else:
            action = decide(cohort, cell, at, state_of(block, cell), bits)
        if has_first_odds and round_ <= 1:
            action = sample(first_odds(cohort.parameters, cohort.width, at)[0], bits)  # type: ignore[misc]
        if has_noise:
            chance = noise(cohort.parameters, cohort.width, at)[0, 0]  # type: ignore[misc]
            slips = (uniform(draw(key[0], key[1], round_, NOISE)) < chance) & (action != NONE)
            other = below(draw(key[1], key[0], round_, NOISE), actions - 1)
            action = other + (other >= action) if slips else action
        return action

    return choose
