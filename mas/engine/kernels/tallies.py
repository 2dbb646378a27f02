"""What a span's neighbours played, counted by action into `block.tally`.

A reward is then a count times a payoff for each action, which is the same to the bit in any order of neighbours.
"""

from collections.abc import Callable
from typing import NamedTuple

from mas.engine.buffers import TILE, BlockMemory
from mas.engine.design import Role
from mas.engine.kernels.choosing import action_reader
from mas.engine.kernels.spans import Span
from mas.rules.events import NONE


class Tallies(NamedTuple):
    gather: Callable[[BlockMemory, Span], None]
    neighbours: Callable[[BlockMemory, int], int]
    their_action: Callable[[BlockMemory, int], int]
    met: Callable[[BlockMemory, int], range]
    """The actions that a cell may have met."""
    times: Callable[[BlockMemory, int, int], int]
    """How many of a cell's neighbours played an action."""


def tallies(role: Role) -> Tallies:
    """Row 0 holds the number of neighbours and row `a` those who played `a`; one on one, row 1 is the action."""
    actions, one_on_one, as_action = role.actions, role.one_on_one, action_reader(role)
    sums_actions = actions == 2 or one_on_one
    rows = 2 if sums_actions else actions
    is_sparse = one_on_one and actions > 2

    def gather_seat(block: BlockMemory, seat: int, index: int, lane: int, lanes: int, stride: int) -> None:
        first, last = block.offsets[seat], block.offsets[seat + 1]
        for offset in range(lanes):
            block.tally[index + offset] = last - first
            for row in range(1, rows):
                block.tally[row * TILE + index + offset] = 0
        # A while loop, because LLVM would vectorise a counted one into slow gathers.
        while first < last:
            theirs = block.neighbours[first] * stride + lane
            for offset in range(lanes):
                action = block.actions[theirs + offset]
                for row in range(1, rows):
                    block.tally[row * TILE + index + offset] += action if sums_actions else action == row
            first += 1

    def gather(block: BlockMemory, span: Span) -> None:
        if block.lanes == 1:
            for index in range(span.seats):
                gather_seat(block, span.seat + index, index, 0, 1, 1)
        else:
            for index in range(span.seats):
                gather_seat(block, span.seat + index, index * span.lanes, span.at, span.lanes, block.lanes)

    def neighbours(block: BlockMemory, index: int) -> int:
        return 1 if one_on_one else block.tally[index]

    def their_action(block: BlockMemory, index: int) -> int:
        return as_action(block.tally[TILE + index] & 0xFF) if one_on_one else NONE

    def met(block: BlockMemory, index: int) -> range:
        first = their_action(block, index) if is_sparse else 0
        return range(first, first + (1 if is_sparse else actions))

    def times(block: BlockMemory, index: int, action: int) -> int:
        if one_on_one:
            return int(their_action(block, index) == action)
        count = block.tally[action * TILE + index]
        for row in range(1, rows):
            count -= block.tally[row * TILE + index] if action == 0 else 0
        return count

    return Tallies(gather, neighbours, their_action, met, times)
