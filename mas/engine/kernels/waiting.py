"""Async games that wait on another block.

Games that share no player commute. So where an edge leads to another block, its player and whoever would play that
one next wait in per-slot queues, everything else is played, and the result still equals the sequential order.
"""

from collections.abc import Callable

from mas.compiler.hints import apart
from mas.engine.draws import rank
from mas.engine.kernels.choosing import Key
from mas.engine.kernels.dice import rolling
from mas.engine.kernels.pairwise import choice_bits, choosing_end, counting_end, shuffle_of
from mas.engine.kernels.spans import Phase, by_role, cohort_finder
from mas.engine.memory import NO_ACTION, BlockMemory, CohortMemory
from mas.engine.plan.spec import KernelSpec, Role

NOBODY = -1

Drain = Callable[[BlockMemory, int, int, int], None]


def enqueue(block: BlockMemory, end: int, lane: int) -> None:
    slot, place = block.ends[end], end * block.lanes + lane
    block.played[place], cell = NO_ACTION, slot * block.lanes + lane
    if slot < block.slots:
        block.next_waiting[place] = NOBODY
        if block.first_waiting[cell] == NOBODY:
            block.first_waiting[cell] = end
        else:
            block.next_waiting[block.last_waiting[cell] * block.lanes + lane] = end
        block.last_waiting[cell] = end


def _dequeue(block: BlockMemory, end: int, lane: int) -> None:
    block.first_waiting[block.ends[end] * block.lanes + lane] = block.next_waiting[end * block.lanes + lane]


def _post(block: BlockMemory, edge: int, lane: int, action: int) -> None:
    link, cut = block.link_of[edge], block.cut_of[edge]
    block.outbox[block.link_starts[link] * block.lanes + block.posted[link]] = (cut << 20 | lane) << 8 | action
    block.posted[link] += 1


def _rolling_end(role: Role) -> Callable[[BlockMemory, CohortMemory, int, Key, int], int]:
    roll = rolling(role)
    return lambda block, cohort, lane, key, round_: roll(cohort, lane, choice_bits(key, round_))


def draining(spec: KernelSpec) -> Drain:
    choose, learn = by_role(list(map(choosing_end, spec.roles))), by_role(list(map(counting_end, spec.roles)))
    cohort_of, roll = cohort_finder(spec), by_role(list(map(_rolling_end, spec.roles)))

    @apart
    def drain(block: BlockMemory, slot: int, lane: int, round_: int) -> None:
        """Plays all that has become possible for a slot, and for those that were waiting on it in turn."""
        lanes, shuffle, waiting = block.lanes, shuffle_of(block, lane, round_), 1
        block.woken[0] = slot
        while waiting:
            slot = block.woken[waiting - 1]
            cell = slot * lanes + lane
            end = block.first_waiting[cell]
            if end == NOBODY:
                waiting -= 1
                continue
            cohort, own, other = cohort_of(block, slot), end * lanes + lane, (end ^ 1) * lanes + lane
            key = (
                rank(block.edge_numbers[end >> 1], shuffle.first, shuffle.second),
                shuffle.other_side if end & 1 else shuffle.side,
            )
            if block.played[own] == NO_ACTION:
                block.played[own] = choose(
                    block, cohort, cell, lane, key, round_, roll(block, cohort, lane, key, round_)
                )
                opponent = block.ends[end ^ 1]
                if opponent >= block.slots:
                    _post(block, end >> 1, lane, block.played[own])
                elif block.first_waiting[opponent * lanes + lane] == end ^ 1:
                    block.woken[waiting - 1], block.woken[waiting] = opponent, slot
                    waiting += 1
            if block.played[other] == NO_ACTION:
                waiting -= 1
            else:
                block.marks[lane] |= learn(
                    block, cohort, cell, lane, key, round_, block.played[own], block.played[other]
                )
                _dequeue(block, end, lane)

    return drain


def resuming(drain: Drain) -> Phase:
    def resume(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
        for link in range(block.link_count):
            start = block.link_starts[link]
            for index in range(start * block.lanes, start * block.lanes + block.received[link]):
                message = block.inbox[index]
                end, lane = block.cut_ends[start + (message >> 28)], message >> 8 & 0xFFFFF
                if first_lane <= lane < last_lane:
                    block.played[(end ^ 1) * block.lanes + lane] = message & 0xFF
                    drain(block, block.ends[end], lane, round_)

    return resume
