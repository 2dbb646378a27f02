"""How a cell learns. All that a learner or a metric is shown passes through `update`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mas.engine.draws import LEARNING, NEXT_CHOICE, uniform
from mas.engine.memory import NO_ACTION, BlockMemory, GroupMemory
from mas.engine.plan.spec import GroupSpec
from mas.engine.steps.cells import BAD_VALUE, Cell, cell_draw, make_state_reader, report_fault
from mas.engine.steps.choosing import make_decide
from mas.engine.steps.counting import make_score
from mas.engine.steps.gathering import Meeting
from mas.engine.steps.imitation import RoleModel, make_model_reader, ties
from mas.engine.steps.rewarding import Earnings, make_combine
from mas.rules.events import NONE, Seen, Step


class Experience(NamedTuple):
    """The first fields of a `Step`."""

    state: int
    action: int
    their_action: int
    payoff: float
    reward: float
    next_state: int
    over: bool
    next_action: int


def make_update(spec: GroupSpec) -> Callable[..., None]:
    learner_of, has_metrics, score = spec.learner, bool(spec.metrics), make_score(spec)

    def update(
        group: GroupMemory, cell: Cell, experience: Experience, model: RoleModel, imagined: bool, played: bool = True
    ) -> None:
        state, action, their_action, payoff, reward, next_state, over, next_action = experience
        step = Step(
            state=state,
            action=action,
            their_action=their_action,
            payoff=payoff,
            reward=reward,
            next_state=next_state,
            over=over,
            next_action=next_action,
            model_action=model.action,
            model_payoff=model.payoff,
            imagined=imagined,
            round=cell.round,
            draw=uniform(cell_draw(cell, LEARNING)),
            model_reward=model.reward,
        )
        learner = learner_of(group, cell)
        if played:
            learner.learn(step)
            if has_metrics and not imagined:
                score(group, cell, step)

    return update


def make_plan(spec: GroupSpec) -> Callable[[BlockMemory, GroupMemory, Cell, int], int]:
    """For a learner that looks ahead, the function chooses the action that it will play in a state."""
    decide = make_decide(spec)

    def plan(block: BlockMemory, group: GroupMemory, cell: Cell, state: int) -> int:
        action, faulty = decide(block, group, cell, state, cell_draw(cell, NEXT_CHOICE))
        # Without a valid plan the next choice is made afresh, and reports the fault.
        block.planned[cell.number] = NO_ACTION if faulty else action
        return action

    return plan if spec.learner.rule.looks_ahead else lambda block, group, cell, state: NONE


def make_observe(spec: GroupSpec) -> Callable[[BlockMemory, GroupMemory, Cell, int, Meeting], int]:
    """The function moves a cell on from a state, and returns the next."""
    actions, states = spec.actions, spec.states
    observation_of: Any = spec.observation

    def observe(block: BlockMemory, group: GroupMemory, cell: Cell, state: int, meeting: Meeting) -> int:
        seen = Seen(state, meeting.action, meeting.their_action, meeting.cooperators, meeting.neighbours)
        observed = observation_of(group, cell).observe(seen, actions, states)
        next_state = min(max(int(observed), 0), states - 1)
        report_fault(group, next_state != observed, BAD_VALUE)
        block.states[cell.number] = next_state
        return next_state

    return observe if observation_of and states > 1 else lambda block, group, cell, state, meeting: 0


def make_learn(spec: GroupSpec) -> Callable[[Any, Any, Cell, Meeting, Earnings, RoleModel], None]:
    """For a game on a network."""
    state_of, observe, plan, update = make_state_reader(spec), make_observe(spec), make_plan(spec), make_update(spec)
    one_on_one = spec.one_on_one
    imitates, model_at, combine = bool(spec.learner.rule.role_model), make_model_reader(spec), make_combine(spec)

    def learn(
        block: BlockMemory, group: GroupMemory, cell: Cell, meeting: Meeting, earnings: Earnings, model: RoleModel
    ) -> None:
        if imitates:
            # It sees itself as the others do, and a model that ties with it as exactly its equal.
            _, payoff, reward = model_at(block, cell.number)
            seen = RoleModel(
                model.action,
                payoff if ties(payoff, model.payoff) else model.payoff,
                reward if ties(reward, model.reward) else model.reward,
            )
        else:
            payoff, reward = combine(earnings.payoff, meeting.neighbours), combine(earnings.reward, meeting.neighbours)
            seen = model
        state = state_of(block, cell)
        next_state = observe(block, group, cell, state, meeting)
        next_action = plan(block, group, cell, next_state)
        experience = Experience(
            state, meeting.action, meeting.their_action, payoff, reward, next_state, False, next_action
        )
        update(group, cell, experience, seen, False, meeting.neighbours > 0 if one_on_one else True)

    return learn
