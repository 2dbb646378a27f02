"""The async schedule: a round's games one after another, in random order.

Games that share no player commute, so a graph whose edges are local, like a lattice, is played patch by patch, each
within the cache.
"""

from collections.abc import Callable

from mas.engine.buffers import TILE, BlockMemory
from mas.engine.design import Design
from mas.engine.hints import apart, prefetch
from mas.engine.kernels.async_counts import closing_span
from mas.engine.kernels.counting import raise_flags
from mas.engine.kernels.edge_order import EDGE_BITS, EDGE_MASK, order_edges
from mas.engine.kernels.pairwise import Lot, choice_bits, choosing_end, learning_end, lot_of
from mas.engine.kernels.phases import CHOOSE, CLOSE, RESUME
from mas.engine.kernels.spans import by_role, over_spans
from mas.engine.kernels.staging import OTHER_SIDE, SIDE, across_lanes, performing, put_on_bill
from mas.engine.kernels.sync import Round
from mas.engine.kernels.waiting import cohort_of, draining, enqueue, must_wait, resuming

PATCH_EDGES = 60_000
AHEAD = 12
"""How many games ahead memory is fetched."""


def _playing(design: Design) -> Callable[[BlockMemory, int, int, int, int, Lot], None]:
    choose, learn = by_role(list(map(choosing_end, design.roles))), by_role(list(map(learning_end, design.roles)))

    def play(block: BlockMemory, edge: int, edge_rank: int, lane: int, round_: int, lot: Lot) -> None:
        low, high, lanes = block.ends[2 * edge], block.ends[2 * edge + 1], block.lanes
        first, first_cell, first_key = cohort_of(block, low), low * lanes + lane, (edge_rank, lot.side)
        second, second_cell, second_key = cohort_of(block, high), high * lanes + lane, (edge_rank, lot.other_side)
        action = choose(block, first, first_cell, lane, first_key, round_, choice_bits(first_key, round_))
        theirs = choose(block, second, second_cell, lane, second_key, round_, choice_bits(second_key, round_))
        place = 2 * edge * lanes + lane
        block.played[place] = learn(block, first, first_cell, lane, first_key, round_, action, theirs)
        block.played[place + lanes] = learn(block, second, second_cell, lane, second_key, round_, theirs, action)

    return play


def async_round(design: Design) -> Round:
    play, drain, close = _playing(design), draining(design), over_spans(list(map(closing_span, design.roles)))
    stages, perform = design.stages, performing(design.roles[0])
    bills, play_across_lanes = stages and design.shares_parameters, across_lanes(perform)
    resume = resuming(drain)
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
                enqueue(block, 2 * edge, lane)
                enqueue(block, 2 * edge + 1, lane)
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
