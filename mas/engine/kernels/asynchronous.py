"""The async schedule: a round's games one after another, in random order.

Games that share no player commute. So where an edge leads to another block, its player and whoever would play that
one next wait in per-seat queues, everything else is played, and the result still equals the sequential order.

For the same reason a graph whose edges are local, like a lattice, is played patch by patch, each within the cache.
"""

from collections.abc import Callable

from mas.engine.buffers import NO_ACTION, TILE, BlockMemory, CohortMemory
from mas.engine.design import Design
from mas.engine.draws import rank
from mas.engine.hints import apart, prefetch
from mas.engine.kernels.async_counts import closing_span
from mas.engine.kernels.counting import raise_flags
from mas.engine.kernels.edge_order import EDGE_BITS, EDGE_MASK, order_edges
from mas.engine.kernels.pairwise import EARNED, Lot, choice_bits, choosing_end, learning_end, lot_of
from mas.engine.kernels.phases import CHOOSE, CLOSE, RESUME
from mas.engine.kernels.spans import by_role, over_spans
from mas.engine.kernels.staging import OTHER_SIDE, SIDE, across_lanes, performing, put_on_bill
from mas.engine.kernels.sync import Round

NOBODY = -1
PATCH_EDGES = 60_000
AHEAD = 12
"""How many games ahead memory is fetched."""


def _cohort_of(block: BlockMemory, seat: int) -> CohortMemory:
    return block.cohorts[block.cohort_of[seat] if block.cohort_count > 1 else 0]


def _enqueue(block: BlockMemory, end: int, lane: int) -> None:
    seat, place = block.ends[end], end * block.lanes + lane
    block.played[place], cell = NO_ACTION, seat * block.lanes + lane
    if seat < block.seats:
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


def _playing(design: Design) -> Callable[[BlockMemory, int, int, int, int, Lot], None]:
    choose, learn = by_role(list(map(choosing_end, design.roles))), by_role(list(map(learning_end, design.roles)))

    def play(block: BlockMemory, edge: int, edge_rank: int, lane: int, round_: int, lot: Lot) -> None:
        low, high, lanes = block.ends[2 * edge], block.ends[2 * edge + 1], block.lanes
        first, first_cell, first_key = _cohort_of(block, low), low * lanes + lane, (edge_rank, lot.side)
        second, second_cell, second_key = _cohort_of(block, high), high * lanes + lane, (edge_rank, lot.other_side)
        action = choose(block, first, first_cell, lane, first_key, round_, choice_bits(first_key, round_))
        theirs = choose(block, second, second_cell, lane, second_key, round_, choice_bits(second_key, round_))
        place = 2 * edge * lanes + lane
        block.played[place] = learn(block, first, first_cell, lane, first_key, round_, action, theirs)
        block.played[place + lanes] = learn(block, second, second_cell, lane, second_key, round_, theirs, action)

    return play


def _draining(design: Design) -> Callable[[BlockMemory, int, int, int], None]:
    choose, learn = by_role(list(map(choosing_end, design.roles))), by_role(list(map(learning_end, design.roles)))

    @apart
    def drain(block: BlockMemory, seat: int, lane: int, round_: int) -> None:
        """Plays all that has become possible for a seat, and for those that were waiting on it in turn."""
        lanes, lot, waiting = block.lanes, lot_of(block, lane, round_), 1
        block.spare[0] = seat
        while waiting:
            seat = block.spare[waiting - 1]
            cell = seat * lanes + lane
            end = block.first_waiting[cell]
            if end == NOBODY:
                waiting -= 1
                continue
            cohort, own, other = _cohort_of(block, seat), end * lanes + lane, (end ^ 1) * lanes + lane
            key = rank(block.edge_numbers[end >> 1], lot.first, lot.second), lot.other_side if end & 1 else lot.side
            if block.played[own] == NO_ACTION:
                block.played[own] = choose(block, cohort, cell, lane, key, round_, choice_bits(key, round_))
                opponent = block.ends[end ^ 1]
                if opponent >= block.seats:
                    _post(block, end >> 1, lane, block.played[own])
                elif block.first_waiting[opponent * lanes + lane] == end ^ 1:
                    block.spare[waiting - 1], block.spare[waiting] = opponent, seat
                    waiting += 1
            if block.played[other] == NO_ACTION:
                waiting -= 1
            else:
                theirs = block.played[other] & ~EARNED
                block.played[own] = learn(block, cohort, cell, lane, key, round_, block.played[own], theirs)
                _dequeue(block, end, lane)

    return drain


def async_round(design: Design) -> Round:
    play, drain, close = _playing(design), _draining(design), over_spans(list(map(closing_span, design.roles)))
    stages, perform = design.stages, performing(design.roles[0])
    bills, play_across_lanes = stages and design.shares_parameters, across_lanes(perform)
    entries = max(role.table_entries for role in design.roles)

    def fetch_ahead(block: BlockMemory, index: int, lane: int) -> None:
        edge = block.order[index + 2 * AHEAD] & EDGE_MASK
        prefetch(block.ends, 2 * edge)
        if block.patches > 1 or block.edges < PATCH_EDGES:
            return
        prefetch(block.played, 2 * edge * block.lanes + lane)
        for end in range(2):
            seat = block.ends[2 * (block.order[index + AHEAD] & EDGE_MASK) + end]
            prefetch(block.values, (seat * block.lanes + lane) * entries)
            prefetch(block.billed, seat)
            prefetch(block.first_waiting, (seat * block.lanes + lane) * block.has_ghosts)

    def must_wait(block: BlockMemory, edge: int, lane: int) -> bool:
        low, high = block.ends[2 * edge], block.ends[2 * edge + 1]
        # A ghost's queue is never empty.
        return block.first_waiting[low * block.lanes + lane] & block.first_waiting[high * block.lanes + lane] != NOBODY

    def play_patch(block: BlockMemory, patch: int, items: int, lane: int, round_: int, lot: Lot) -> int:
        """Returns how many games it carries over to the next patch, because an earlier one of theirs may lie ahead."""
        carried, billed, performance = 0, 0, lot.first + 1009 * patch & 0xFFFF
        for index in range(items):
            if index + 2 * AHEAD < items:
                fetch_ahead(block, index, lane)
            item = block.order[index]
            edge = item & EDGE_MASK
            low, high = block.ends[2 * edge], block.ends[2 * edge + 1]
            if patch + 1 < block.patches and max(block.free_from[low], block.free_from[high]) > patch:
                # A ghost's games are put in order by its own block.
                block.free_from[low] = max(block.free_from[low], patch + 1) * (low < block.seats)
                block.free_from[high] = max(block.free_from[high], patch + 1) * (high < block.seats)
                block.order[carried] = item
                carried += 1
            elif block.has_ghosts and must_wait(block, edge, lane):
                _enqueue(block, 2 * edge, lane)
                _enqueue(block, 2 * edge + 1, lane)
            elif bills:
                # A stale stamp that happens to match only makes a performance start early.
                if (billed == TILE) | (block.billed[low] == performance) | (block.billed[high] == performance):
                    perform(block, billed, lane, 0, round_)
                    billed, performance = 0, performance + 1 & 0xFFFF
                block.billed[low] = block.billed[high] = performance
                put_on_bill(block, billed, edge, item >> EDGE_BITS, lane)
                billed += 1
            else:
                play(block, edge, item >> EDGE_BITS, lane, round_, lot)
        if bills:
            perform(block, billed, lane, 0, round_)
        return carried

    @apart
    def begin(block: BlockMemory, lane: int, round_: int) -> None:
        lot, carried = lot_of(block, lane, round_), 0
        for seat in range(block.seats if block.patches > 1 else 0):
            block.free_from[seat] = block.last_patch[seat]
        for game in range(min(block.edges, TILE) if bills else 0):
            block.bill[SIDE * TILE + game], block.bill[OTHER_SIDE * TILE + game] = lot.side, lot.other_side
        for patch in range(block.patches):
            edges = range(block.edges * patch // block.patches, block.edges * (patch + 1) // block.patches)
            order_edges(block, carried, edges, lot.first, lot.second)
            carried = play_patch(block, patch, carried + len(edges), lane, round_, lot)
        for cut in range(block.link_starts[block.link_count]):
            end = block.cut_ends[cut]
            if block.first_waiting[block.ends[end] * block.lanes + lane] == end:
                drain(block, block.ends[end], lane, round_)

    def resume(block: BlockMemory, first_lane: int, last_lane: int, round_: int) -> None:
        for link in range(block.link_count):
            start = block.link_starts[link]
            for index in range(start * block.lanes, start * block.lanes + block.received[link]):
                message = block.inbox[index]
                end, lane = block.cut_ends[start + (message >> 28)], message >> 8 & 0xFFFFF
                if first_lane <= lane < last_lane:
                    block.played[(end ^ 1) * block.lanes + lane] = message & 0xFF
                    drain(block, block.ends[end], lane, round_)

    def play_round(block: BlockMemory, first_lane: int, last_lane: int, round_: int, phases: int) -> None:
        if stages and block.across_lanes and phases & CHOOSE:
            play_across_lanes(block, first_lane, last_lane, round_)
        elif phases & CHOOSE:
            for lane in range(first_lane, last_lane):
                begin(block, lane, round_)
        if phases & RESUME:
            resume(block, first_lane, last_lane, round_)
        if phases & CLOSE:
            close(block, first_lane, last_lane, round_)
            raise_flags(block, first_lane, last_lane, round_)

    return play_round
