"""The order of a round's games under async: ascending `rank`, which any block can work out for its own edges.

An edge is sorted as a card that also holds its two slots, which would miss the cache if they were looked up later.
Many cards are first dealt into piles, by the highest bits of their ranks, and each pile is sorted as it is played.
"""

from mas.compiler.hints import apart
from mas.engine.draws import rank
from mas.engine.kernels.pairwise import Shuffle
from mas.engine.memory import TILE, BlockMemory

FEW_CARDS = 16
BUCKET_BITS = 17
ONE_PILE = 1 << BUCKET_BITS
PILE_CARDS, PILE_BITS = 16_384, 11
CARD = 3
CARD_BITS = 31
CARD_MASK = (1 << CARD_BITS) - 1


def _rank_edges(block: BlockMemory, count: int, shuffle: Shuffle) -> None:
    """Turns the edges in the first row of `block.lots` into ranks in the second."""
    for index in range(count):
        block.lots[TILE + index] = block.edge_numbers[block.lots[index]] if block.link_count else block.lots[index]
    for index in range(TILE, TILE + count):
        block.lots[index] = rank(block.lots[index], shuffle.first, shuffle.second)


def _write_card(block: BlockMemory, card: int, edge: int) -> None:
    block.cards[CARD * card] = edge
    block.cards[CARD * card + 1], block.cards[CARD * card + 2] = block.ends[2 * edge], block.ends[2 * edge + 1]


def _to_starts(counts: memoryview, length: int) -> None:
    place = 0
    for index in range(length):
        counts[index], place = place, place + counts[index]


def _deal_into_piles(block: BlockMemory, carried: int, new_edges: range, bits: int, shuffle: Shuffle) -> None:
    """Counts the piles' cards in one pass, and places them in a second."""
    edges, ends = carried + len(new_edges), block.pile_ends
    for pile in range(1 << bits):
        ends[pile] = 0
    for is_placing in (False, True):
        for start in range(0, edges, TILE):
            count = min(TILE, edges - start)
            for index in range(count):
                block.lots[index] = new_edges.start + start + index - carried
            for index in range(min(count, carried - start)):
                block.lots[index] = block.carried[start + index]
            _rank_edges(block, count, shuffle)
            for index in range(count):
                pile = block.lots[TILE + index] >> 32 - bits
                if is_placing:
                    _write_card(block, ends[pile], block.lots[index])
                ends[pile] += 1
        if not is_placing:
            _to_starts(ends, 1 << bits)


@apart
def deal_cards(block: BlockMemory, carried: int, new_edges: range, shuffle: Shuffle) -> int:
    """For the first edges of `block.carried`, and some more. Returns how many bits of a rank decide its pile."""
    edges, bits = carried + len(new_edges), 0
    while edges > ONE_PILE and edges >> bits > PILE_CARDS and bits < PILE_BITS:
        bits += 1
    if bits:
        _deal_into_piles(block, carried, new_edges, bits, shuffle)
    elif block.patches > 1 or block.pile_ends[0] == 0:  # The one pile of a single patch is the same in every round.
        for card in range(carried):
            _write_card(block, card, block.carried[card])
        for index in range(len(new_edges)):
            _write_card(block, carried + index, new_edges.start + index)
        block.pile_ends[0] = edges
    return bits


@apart
def sort_pile(block: BlockMemory, first: int, last: int, pile_bits: int, shuffle: Shuffle) -> None:
    """Fills `block.order` with `rank << CARD_BITS | card`, ascending."""
    count, bits = last - first, 0
    for start in range(first, last, TILE):
        cards = min(TILE, last - start)
        for index in range(cards):
            block.lots[index] = block.cards[CARD * (start + index)]
        _rank_edges(block, cards, shuffle)
        for index in range(cards):
            block.unsorted[start - first + index] = block.lots[TILE + index] << CARD_BITS | start + index
    if count <= FEW_CARDS:
        _sort_few(block, count)
        return
    while count >> bits and bits < BUCKET_BITS:
        bits += 1
    _distribute(block, count, 32 + CARD_BITS - pile_bits - bits, 1 << bits)
    _finish(block, count)


def _sort_few(block: BlockMemory, count: int) -> None:
    """Places each item by counting the smaller ones, which takes no branch that could be mispredicted."""
    for index in range(count):
        item, place = block.unsorted[index], 0
        for other in range(count):
            place += block.unsorted[other] < item
        block.order[place] = item


def _distribute(block: BlockMemory, count: int, shift: int, buckets: int) -> None:
    """A counting sort on some bits of the items."""
    for bucket in range(buckets):
        block.buckets[bucket] = 0
    for index in range(count):
        block.buckets[block.unsorted[index] >> shift & buckets - 1] += 1
    _to_starts(block.buckets, buckets)
    for index in range(count):
        bucket = block.unsorted[index] >> shift & buckets - 1
        block.order[block.buckets[bucket]] = block.unsorted[index]
        block.buckets[bucket] += 1


def _finish(block: BlockMemory, count: int) -> None:
    """An insertion sort, for items that are nearly in order."""
    # Most disorder is between neighbours, and one pass without branches mends that.
    largest = block.order[0]
    for index in range(1, count):
        block.order[index - 1], largest = min(largest, block.order[index]), max(largest, block.order[index])
    block.order[count - 1] = largest
    for index in range(1, count):
        item, place = block.order[index], index
        while place > 0 and block.order[place - 1] > item:
            block.order[place] = block.order[place - 1]
            place -= 1
        block.order[place] = item
