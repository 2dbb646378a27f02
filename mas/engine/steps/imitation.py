"""What imitators see of each other, and whom they look at.

Sums that are equal on paper can differ in their last bits, depending on the payoffs' unit. Here they count as equal.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from mas.engine.draws import ROLE_MODEL, below, scramble
from mas.engine.memory import BlockMemory, GroupMemory
from mas.engine.plan.spec import GroupSpec
from mas.engine.steps.cells import Cell, CellStep, cell_draw, degree, make_action_reader, neighbour, number_of
from mas.engine.steps.gathering import make_gather
from mas.engine.steps.rewarding import Earnings, make_combine, make_reward
from mas.rules.events import NONE
from mas.rules.maths import scratch

ROUNDING = 2.0**-40
"""Numbers tie if they differ by less than this share of their size, which is some thousands of rounding errors."""


class RoleModel(NamedTuple):
    action: int
    payoff: float
    reward: float


NO_MODEL = RoleModel(NONE, 0.0, 0.0)


def ties(one: float, other: float) -> bool:
    return abs(one - other) <= ROUNDING * abs(one)


def make_show(spec: GroupSpec) -> Callable[[BlockMemory, Cell, Earnings, int], None]:
    shows_payoffs, combine = spec.shows_payoffs, make_combine(spec)

    def show(block: BlockMemory, cell: Cell, earnings: Earnings, neighbours: int) -> None:
        """Terms that cancel leave only their rounding errors, which are shown as 0."""
        error, payoff, reward = ROUNDING * earnings.scale, earnings.payoff, earnings.reward
        block.shown_rewards[cell.number] = combine(0.0 if abs(reward) < error else reward, neighbours)
        if shows_payoffs:
            block.shown_payoffs[cell.number] = combine(0.0 if abs(payoff) < error else payoff, neighbours)

    return show


def make_show_step(spec: GroupSpec) -> CellStep:
    actions, gather, reward, show = spec.actions, make_gather(spec), make_reward(spec), make_show(spec)

    def show_earnings(block: BlockMemory, group: GroupMemory, cell: Cell) -> None:
        meeting = gather(block, cell, scratch(1, actions)[0])
        show(block, cell, reward(block, group, cell, meeting), meeting.neighbours)

    return show_earnings


def make_model_reader(spec: GroupSpec) -> Callable[[BlockMemory, int], RoleModel]:
    shows_payoffs, action_at = spec.shows_payoffs, make_action_reader(spec)

    def model_at(block: BlockMemory, number: int) -> RoleModel:
        reward = block.shown_rewards[number]
        payoff = block.shown_payoffs[number] if shows_payoffs else reward
        return RoleModel(action_at(block.actions, number), payoff, reward)

    return model_at


def random_neighbour(block: BlockMemory, cell: Cell) -> int:
    return neighbour(block, cell, below(cell_draw(cell, ROLE_MODEL), degree(block, cell)))


def make_model_finder(spec: GroupSpec) -> Callable[[BlockMemory, Cell], RoleModel]:
    shows_payoffs, model_at = spec.shows_payoffs, make_model_reader(spec)

    def find_none(block: BlockMemory, cell: Cell) -> RoleModel:
        return NO_MODEL

    def find_at_random(block: BlockMemory, cell: Cell) -> RoleModel:
        return model_at(block, number_of(block, random_neighbour(block, cell), cell))

    def find_best(block: BlockMemory, cell: Cell) -> RoleModel:
        """Among those that tie for the highest reward, the one whose place draws the highest lot."""
        highest, bits = -math.inf, cell_draw(cell, ROLE_MODEL)
        for place in range(degree(block, cell)):
            highest = max(highest, block.shown_rewards[number_of(block, neighbour(block, cell, place), cell)])
        best, best_lot = cell.number, -1
        for place in range(degree(block, cell)):
            other, lot = number_of(block, neighbour(block, cell, place), cell), scramble(bits ^ place)
            wins = ties(highest, block.shown_rewards[other]) & (lot > best_lot)
            best, best_lot = (other, lot) if wins else (best, best_lot)
        model = model_at(block, best)
        return RoleModel(model.action, model.payoff if shows_payoffs else highest, highest)

    return {None: find_none, "random": find_at_random, "best": find_best}[spec.learner.rule.role_model]
