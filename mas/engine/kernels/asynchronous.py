"""The async schedule, lane by lane: a round's games one after another, in random order.

Games that share no player commute, so a graph whose edges are local, like a lattice, is played patch by patch, each
within the cache.
"""

from mas.compiler.hints import apart
from mas.engine.kernels.async_closing import closing
from mas.engine.kernels.bills import BILL, performing, put_on_bill
from mas.engine.kernels.edge_order import CARD, CARD_BITS, CARD_MASK, deal_cards, sort_pile
from mas.engine.kernels.pairwise import Shuffle, shuffle_of
from mas.engine.kernels.phases import CHOOSE, CLOSE, RESUME
from mas.engine.kernels.sync import Round
from mas.engine.kernels.waiting import draining, enqueue, resuming
from mas.engine.memory import BlockMemory
from mas.engine.plan.spec import KernelSpec

WAITING = 1 << 15
"""In `block.held`: the slot is a ghost, or has a game in its queue. The rest is the first patch in which it is free."""


@apart
def _hold_back(block: BlockMemory, edge: int, patch: int, lanes: range, carried: int) -> int:
    """Carries a game over to the next patch, if an earlier one of its players may lie there, or else queues it."""
    low, high = block.ends[2 * edge], block.ends[2 * edge + 1]
    must_carry = max(block.held[low] & ~WAITING, block.held[high] & ~WAITING) > patch
    for end in range(2 * edge, 2 * edge + 2):
        slot = block.ends[end]
        if not must_carry:
            for lane in lanes:
                enqueue(block, end, lane)
            block.held[slot] |= WAITING
        elif slot < block.slots:  # A ghost's games are put in order by its own block.
            block.held[slot] = max(block.held[slot], block.held[slot] & WAITING | patch + 1)
    if must_carry:
        block.carried[carried] = edge
    return carried + must_carry


def _bill_games(block: BlockMemory, places: range, patch: int, lanes: range, carried: int) -> tuple[int, int]:
    """From some places of `block.order`. Returns how many are on the bill, and how many are carried by now."""
    games = 0
    for place in places:
        card = CARD * (block.order[place] & CARD_MASK)
        edge, low, high = block.cards[card], block.cards[card + 1], block.cards[card + 2]
        if block.held_slots and max(block.held[low], block.held[high]) > patch:
            carried = _hold_back(block, edge, patch, lanes, carried)
        else:
            put_on_bill(block, games, block.order[place] >> CARD_BITS, edge, low, high)
            games += 1
    return games, carried


def async_round(spec: KernelSpec) -> Round:
    perform, drain, close = performing(spec), draining(spec), closing(spec)
    resume = resuming(drain)

    def play_patch(block: BlockMemory, patch: int, carried: int, lanes: range, round_: int, shuffle: Shuffle) -> int:
        """Takes and returns how many games are carried over from one patch to the next."""
        edges = range(block.edges * patch // block.patches, block.edges * (patch + 1) // block.patches)
        pile_bits, carried, first = deal_cards(block, carried, edges, shuffle), 0, 0
        for pile in range(1 << pile_bits):
            cards = block.pile_ends[pile] - first
            sort_pile(block, first, first + cards, pile_bits, shuffle)
            for start in range(0, cards, BILL):
                games, carried = _bill_games(block, range(start, min(start + BILL, cards)), patch, lanes, carried)
                perform(block, games, lanes, round_, shuffle)
            first += cards
        return carried

    @apart
    def begin(block: BlockMemory, lanes: range, round_: int) -> None:
        """The lanes are one trial of several points, so they have the same order and draws."""
        shuffle, carried = shuffle_of(block, lanes.start, round_), 0
        for slot in range(block.held_slots):
            block.held[slot] = block.first_held[slot]
        for patch in range(block.patches):
            carried = play_patch(block, patch, carried, lanes, round_, shuffle)
        for cut in range(block.link_starts[block.link_count]):
            end = block.cut_ends[cut]
            for lane in lanes:
                if block.first_waiting[block.ends[end] * block.lanes + lane] == end:
                    drain(block, block.ends[end], lane, round_)

    def play_round(block: BlockMemory, first_lane: int, last_lane: int, round_: int, phases: int) -> None:
        if phases & CHOOSE:
            for lane in range(first_lane, min(first_lane + block.period, last_lane)):
                begin(block, range(lane, last_lane, block.period), round_)
        if phases & RESUME:
            resume(block, first_lane, last_lane, round_)
        if phases & CLOSE:
            close(block, first_lane, last_lane, round_)

    return play_round
