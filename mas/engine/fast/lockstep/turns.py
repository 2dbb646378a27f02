"""Who plays in each turn of each lane. The arrays have a row of `SPAN` lanes for each turn of each cache entry."""

from dataclasses import dataclass

from mas.compiler.hints import not_inlined, only_if
from mas.engine.draws import rank
from mas.engine.fast.spans.draw_cache import SPAN, entry_of
from mas.engine.fast.spans.engine import Span
from mas.engine.fast.spans.tallies import TallyMemory
from mas.engine.memory import Bytes, Longs, Words
from mas.engine.schedules.asynchronous.games import shuffle_of
from mas.engine.schedules.asynchronous.memory import AsyncMemory

ELSEWHERE = 0xFFFFFFFF


@dataclass
class LockstepMemory(TallyMemory, AsyncMemory):
    turn: Longs
    """In a shard, the next one."""
    edge_records: Words
    """For each edge of the graph: its low slot, its high slot and its number here, a byte each; or ELSEWHERE."""
    ranks: Words
    edge_order: Words
    low_slots: Bytes
    high_slots: Bytes
    sides: Words


def turn_row(block: LockstepMemory, first_lane: int, round_: int, turn: int) -> int:
    return (entry_of(block.cache, first_lane, round_) * block.cache.turns + turn) * SPAN


@not_inlined
def order_turns(block: LockstepMemory, lanes: range, round_: int) -> None:
    """An insertion sort that takes the same steps in every lane."""
    count, ranks, order, draws = len(lanes), block.ranks, block.edge_order, block.draws
    first, sides = turn_row(block, lanes.start, round_, 0), 2 * SPAN * entry_of(block.cache, lanes.start, round_)
    for index in range(count):
        shuffle = shuffle_of(block, lanes.start + index, round_)
        draws[index], draws[SPAN + index] = shuffle.first, shuffle.second
        block.sides[sides + index], block.sides[sides + SPAN + index] = shuffle.side, shuffle.other_side
    for edge in range(block.cache.turns):
        last = first + edge * SPAN
        for index in range(count):
            ranks[last + index] = rank(edge, draws[index], draws[SPAN + index])
            order[last + index] = block.edge_records[edge]
        for row in range(last - SPAN, first - SPAN, -SPAN):
            for at in range(row, row + count):
                change = only_if(ranks[at] > ranks[at + SPAN], order[at] ^ order[at + SPAN])
                order[at], order[at + SPAN] = order[at] ^ change, order[at + SPAN] ^ change
                ranks[at], ranks[at + SPAN] = min(ranks[at], ranks[at + SPAN]), max(ranks[at], ranks[at + SPAN])
    for row in range(first, first + block.cache.turns * SPAN, SPAN):
        for at in range(row, row + count):
            block.low_slots[at], block.high_slots[at] = order[at] & 0xFF, order[at] >> 8 & 0xFF


def plays(block: LockstepMemory, span: Span, index: int) -> bool:
    at, slot = turn_row(block, span.lane, span.round, span.turn) + index, span.slot & 0xFF
    return (block.low_slots[at] == slot) | (block.high_slots[at] == slot)


def game_key(block: LockstepMemory, span: Span, index: int) -> tuple[int, int]:
    at = turn_row(block, span.lane, span.round, span.turn) + index
    sides = 2 * SPAN * entry_of(block.cache, span.lane, span.round) + index
    is_high, low_side = block.high_slots[at] == span.slot & 0xFF, block.sides[sides]
    return block.ranks[at], low_side ^ only_if(is_high, low_side ^ block.sides[sides + SPAN])
