"""The order of a round's games under async: ascending `rank`, which any block can work out for its own edges."""

from mas.engine.buffers import TILE, BlockMemory
from mas.engine.draws import WORD, rank
from mas.engine.hints import apart

FEW_EDGES = 16
BUCKET_BITS = 11
BUCKETS = 1 << BUCKET_BITS
FINE_BITS = 17
MOST_AT_ONCE = 1 << FINE_BITS
BUCKET_EDGES = 4096
BUCKET_ROOM = BUCKETS + (1 << FINE_BITS)
EDGE_BITS = 31
EDGE_MASK = (1 << EDGE_BITS) - 1


@apart
def order_edges(block: BlockMemory, carried: int, new_edges: range, first: int, second: int) -> None:
    """Adds `rank << EDGE_BITS | edge` for some edges to the `carried` items of `block.order`, and sorts them all."""
    edges, bits = carried + len(new_edges), 0
    # Many items are first dealt into buckets that fit the cache.
    while edges > MOST_AT_ONCE and edges >> bits > BUCKET_EDGES and bits < BUCKET_BITS:
        bits += 1
    if bits:
        _add_items(block, block.order, carried, new_edges, first, second)
        _distribute(block, block.order, block.spare, 0, edges, 63 - bits, bits, 0)
    else:
        _add_items(block, block.spare, carried, new_edges, first, second)
        block.buckets[0] = edges
    if edges <= FEW_EDGES:
        _sort_few(block, edges)
        return
    start = 0
    for bucket in range(1 << bits):
        stop, fine_bits = block.buckets[bucket], 0
        while (stop - start) >> fine_bits and fine_bits < FINE_BITS:
            fine_bits += 1
        _distribute(block, block.spare, block.order, start, stop, 63 - bits - fine_bits, fine_bits, BUCKETS)
        if stop > start:
            _finish(block, start, stop)
        start = stop


def _add_items(block: BlockMemory, target: memoryview, carried: int, edges: range, first: int, second: int) -> None:
    for index in range(carried):
        target[index] = block.order[index]
    for start in range(0, len(edges), TILE):
        count, edge = min(TILE, len(edges) - start), edges.start + start
        # A loop of its own, because a vector holds twice as many ranks as items.
        for index in range(count):
            block.lots[index] = rank(block.edge_numbers[edge + index], first, second)
        for index in range(count):
            target[carried + start + index] = block.lots[index] << EDGE_BITS | edge + index


def _sort_few(block: BlockMemory, count: int) -> None:
    """Places each item by counting the smaller ones, which takes no branch that could be mispredicted."""
    for index in range(count):
        item, place = block.spare[index], 0
        for other in range(count):
            place += block.spare[other] < item
        block.order[place] = item


def _distribute(
    block: BlockMemory, source: memoryview, target: memoryview, start: int, stop: int, shift: int, bits: int, base: int
) -> None:
    """A counting sort on some bits of the items. It leaves the end of each bucket in `block.buckets`, from `base`."""
    mask = (1 << bits) - 1 & WORD
    for bucket in range(mask + 1):
        block.buckets[base + bucket] = 0
    for index in range(start, stop):
        block.buckets[base + (source[index] >> shift & mask)] += 1
    place = start
    for bucket in range(mask + 1):
        block.buckets[base + bucket], place = place, place + block.buckets[base + bucket]
    for index in range(start, stop):
        item = source[index]
        bucket = base + (item >> shift & mask)
        target[block.buckets[bucket]] = item
        block.buckets[bucket] += 1


def _finish(block: BlockMemory, start: int, stop: int) -> None:
    """An insertion sort, for items that are nearly in order."""
    # Most disorder is between neighbours, and one pass without branches mends that.
    largest = block.order[start]
    for index in range(start + 1, stop):
        block.order[index - 1], largest = min(largest, block.order[index]), max(largest, block.order[index])
    block.order[stop - 1] = largest
    for index in range(start + 1, stop):
        item, place = block.order[index], index
        while place > start and block.order[place - 1] > item:
            block.order[place] = block.order[place - 1]
            place -= 1
        block.order[place] = item
