"""The random_sequential schedule: n times a round, a random slot updates against its neighbours' standing actions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mas.compiler.hints import WORD, not_inlined
from mas.engine.draws import PICK, SECOND_PICK, below, draw, rank, scramble
from mas.engine.memory import BlockMemory, GroupMemory, Ints, extended
from mas.engine.plan.batch import Batch
from mas.engine.plan.counters import EARNED_BONUS
from mas.engine.plan.shards import Shard
from mas.engine.plan.spec import GroupSpec, KernelSpec
from mas.engine.schedules.phases import COUNT_PREFERENCES, EachCell, Phase, PhaseKernel, Schedule, has_pools
from mas.engine.steps.cells import Cell, CellStep, by_group, cell_at, degree, make_group_finder, neighbour
from mas.engine.steps.choosing import make_choose_step
from mas.engine.steps.counting import make_count, raise_flags
from mas.engine.steps.gathering import make_gather
from mas.engine.steps.imitation import make_model_finder, make_show_step, random_neighbour
from mas.engine.steps.learning import make_learn
from mas.engine.steps.pools import make_pay_step, make_pool_step, member
from mas.engine.steps.rewarding import make_reward
from mas.rules.maths import scratch


@dataclass
class SequentialMemory(BlockMemory):
    slot_by_number: Ints
    """The slots in the order of their agents, among which a turn's is drawn."""


def allocate(block: BlockMemory, batch: Batch, shard: Shard) -> SequentialMemory:
    return extended(SequentialMemory, block, slot_by_number=np.argsort(shard.slots).astype(np.int32))


def _in_round(cell: Cell, round_: int) -> Cell:
    return Cell(cell.number, cell.slot, cell.lane, cell.point, cell.key_low, cell.key_high, round_)


def _make_first_action_step(spec: GroupSpec) -> CellStep:
    learner_of, choose = spec.learner, make_choose_step(spec)

    def take_first_action(block: BlockMemory, group: GroupMemory, cell: Cell) -> None:
        if cell.round == 1:
            choose(block, group, _in_round(cell, 0))
            learner_of(group, cell).take_first_action(block.actions[cell.number])

    return take_first_action


def _for_any_slot(
    spec: KernelSpec, make_step: Callable[[GroupSpec], CellStep]
) -> Callable[[BlockMemory, int, Cell], None]:
    step, group_of = by_group(spec, make_step), make_group_finder(spec)

    @not_inlined
    def take_step(block: BlockMemory, slot: int, cell: Cell) -> None:
        """In the lane and round of `cell`."""
        step(block, group_of(block, slot), cell_at(block, slot, cell.lane, cell.round, 0))

    return take_step


def make_turn_step(spec: KernelSpec, group_spec: GroupSpec) -> CellStep:
    actions, pools, role_model = spec.actions, has_pools(spec), group_spec.learner.rule.role_model
    imitates, takes_best = role_model is not None, role_model == "best"
    choose, gather, reward = make_choose_step(group_spec), make_gather(group_spec), make_reward(group_spec)
    find_model, learn = make_model_finder(group_spec), make_learn(group_spec)
    fill_pool = _for_any_slot(spec, make_pool_step)
    settle = _for_any_slot(spec, make_pay_step if pools else make_show_step)

    def change_action(block: BlockMemory, group: GroupMemory, cell: Cell) -> None:
        before = block.actions[cell.number]
        choose(block, group, cell)
        if pools and block.actions[cell.number] != before:
            for place in range(degree(block, cell) + 1):
                fill_pool(block, member(block, cell, place), cell)

    def take_turn(block: BlockMemory, group: GroupMemory, cell: Cell) -> None:
        """A learner tries an action and learns from it. An imitator compares first, and then stands by the result."""
        if not imitates:
            change_action(block, group, cell)
        elif takes_best:
            for place in range(degree(block, cell)):
                settle(block, neighbour(block, cell, place), cell)
        else:
            settle(block, random_neighbour(block, cell), cell)
        if imitates or pools:
            settle(block, cell.slot, cell)
        meeting = gather(block, cell, scratch(1, actions)[0])
        earnings = reward(block, group, cell, meeting)
        raise_flags(block, cell, earnings.earned_bonus * EARNED_BONUS)
        learn(block, group, cell, meeting, earnings, find_model(block, cell))
        if imitates:
            # What it has just adopted is no longer its first action, even in round 1.
            change_action(block, group, _in_round(cell, cell.round + 1))

    return take_turn


def draw_turn(block: BlockMemory, lane: int, round_: int, turn: int) -> tuple[int, int]:
    """The number of the slot whose turn it is, and the salt for its draws."""
    low, high = block.lane_low[lane], block.lane_high[lane]
    first = draw(low, high, round_, PICK)
    salt = rank(turn, first, draw(low, high, round_, SECOND_PICK))
    return below(scramble(salt + first & WORD), block.slots), salt


def make_turns_kernel(spec: KernelSpec) -> PhaseKernel:
    take_turn, group_of = by_group(spec, lambda group: make_turn_step(spec, group)), make_group_finder(spec)

    def take_turns(block: SequentialMemory, lanes: range, round_: int) -> None:
        for lane in lanes:
            for turn in range(block.slots):
                number, salt = draw_turn(block, lane, round_, turn)
                slot = block.slot_by_number[number]
                take_turn(block, group_of(block, slot), cell_at(block, slot, lane, round_, salt))

    return take_turns


def make_census_step(spec: GroupSpec) -> CellStep:
    # Standing actions that nobody was rewarded for earn no bonus.
    actions, gather, reward = spec.actions, make_gather(spec), make_reward(replace(spec, shaping=None))
    count = make_count(spec)

    def take_census(block: BlockMemory, group: GroupMemory, cell: Cell) -> None:
        meeting = gather(block, cell, scratch(1, actions)[0])
        count(block, group, cell, meeting, reward(block, group, cell, meeting))

    return take_census


BEFORE_TURNS = Phase(EachCell(_make_first_action_step)), Phase(EachCell(make_pool_step), when=has_pools)
AFTER_TURNS = Phase(EachCell(make_pay_step), when=has_pools), Phase(EachCell(make_census_step)), COUNT_PREFERENCES

RANDOM_SEQUENTIAL = Schedule((*BEFORE_TURNS, Phase(make_turns_kernel), *AFTER_TURNS), SequentialMemory, allocate)
