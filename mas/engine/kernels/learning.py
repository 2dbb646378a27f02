"""How one cell is rewarded, and learns."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mas.engine.draws import LEARNING, NEXT_CHOICE, draw, uniform
from mas.engine.kernels.choosing import Key, deciding, state_reader
from mas.engine.kernels.counting import scoring
from mas.engine.kernels.dice import rolling
from mas.engine.memory import NO_ACTION, BlockMemory, CohortMemory
from mas.engine.plan.spec import Role
from mas.rules.events import NONE, Outcome, Seen, Step


class Played(NamedTuple):
    """What a step brought one agent."""

    action: int
    their_action: int
    payoff: float
    reward: float
    cooperators: int
    neighbours: int
    model_action: int
    model_payoff: float


def shaper(role: Role) -> Callable[[CohortMemory, int, int, Outcome], tuple[float, bool]]:
    shaping_of: Any = role.shaping
    has_shaping = bool(shaping_of)

    def shape(cohort: CohortMemory, cell: int, at: int, outcome: Outcome) -> tuple[float, bool]:
        """The reward, and whether the bonus condition held."""
        if has_shaping:
            shaping = shaping_of(cohort, cell, at)
            return float(shaping.reward(outcome)), bool(shaping.earned(outcome))
        return outcome.payoff, False

    return shape


def outcome_reader(role: Role) -> Callable[[CohortMemory, int, int, int, int, bool], Outcome]:
    own: Any = role.own_payoffs
    other: Any = role.their_payoffs or own

    def outcome_of(cohort: CohortMemory, at: int, action: int, theirs: int, state: int, united: bool) -> Outcome:
        payoff = own(cohort.parameters, cohort.width, at)[action, theirs]
        return Outcome(
            action, theirs, payoff, other(cohort.parameters, cohort.width, at)[theirs, action], state, united
        )

    return outcome_of


def looking_ahead(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, int, Key, int], int]:
    looks_ahead, decide, roll = role.learner_class.looks_ahead, deciding(role), rolling(role)

    def look_ahead(
        block: BlockMemory, cohort: CohortMemory, cell: int, at: int, state: int, key: Key, round_: int
    ) -> int:
        if looks_ahead:
            action, faulty = decide(
                cohort, cell, at, state, roll(cohort, at, draw(key[0], key[1], round_, NEXT_CHOICE))
            )
            # Without a valid plan the next choice is made afresh, and reports the fault.
            block.planned[cell] = NO_ACTION if faulty else action
            return action
        return NONE

    return look_ahead


def learning(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, Key, int, Played], bool]:
    actions, states, learner_of = role.actions, role.states, role.learner
    observation_of: Any = role.observation
    observes = bool(observation_of) and states > 1
    state_of, look_ahead, score = state_reader(role), looking_ahead(role), scoring(role.metrics)

    def learn(
        block: BlockMemory, cohort: CohortMemory, cell: int, at: int, key: Key, round_: int, played: Played
    ) -> bool:
        """Returns whether the rules gave anything unusable."""
        state = state_of(block, cell)
        next_state, faulty = state, False
        if observes:
            seen = Seen(state, played.action, played.their_action, played.cooperators, played.neighbours)
            observed = observation_of(cohort, cell, at).observe(seen, actions, states)
            next_state = min(max(int(observed), 0), states - 1)
            faulty = next_state != observed
            block.states[cell] = next_state
        step = Step(
            state,
            played.action,
            played.their_action,
            played.payoff,
            played.reward,
            next_state,
            False,
            look_ahead(block, cohort, cell, at, next_state, key, round_),
            played.model_action,
            played.model_payoff,
            False,
            round_,
            uniform(draw(key[0], key[1], round_, LEARNING)),
        )
        learner_of(cohort, cell, at).learn(step)
        return faulty | score(cohort, cell, at, step)

    return learn
