"""Sorts a tile's edges by rank.

An edge is sorted as a record that also holds its two slots, which would miss the cache if they were looked up later.
Many records are first put in buckets, by the highest bits of their ranks, and each bucket is sorted as it is played.
"""

from typing import Any

from mas.compiler.hints import not_inlined
from mas.engine.fast.tiles.memory import CHUNK, MOST_BINS, MOST_BUCKETS, RECORD, TileMemory
from mas.engine.schedules.asynchronous.games import Shuffle, rank_of

BUCKET_RECORDS = 16_384
RECORD_BITS = 31
RECORD_MASK = (1 << RECORD_BITS) - 1


def _rank_edges(block: TileMemory, count: int, shuffle: Shuffle) -> None:
    """Turns the edges in the first row of `block.ranks` into ranks in the second."""
    ranks = block.ranks
    for index in range(count):
        ranks[CHUNK + index] = block.edge_numbers[ranks[index]] if block.is_cut else ranks[index]
    for index in range(CHUNK, CHUNK + count):
        ranks[index] = rank_of(ranks[index], shuffle)


def _write_record(block: TileMemory, place: int, edge: int) -> None:
    records, at = block.records, RECORD * place
    records[at], records[at + 1], records[at + 2] = edge, block.ends[2 * edge], block.ends[2 * edge + 1]


def _to_starts(counts: Any, length: int) -> None:
    place = 0
    for index in range(length):
        counts[index], place = place, place + counts[index]


def _distribute_records(block: TileMemory, carried: int, new_edges: range, bits: int, shuffle: Shuffle) -> None:
    """Counts the buckets' records in one pass, and places them in a second."""
    edges, ends = carried + len(new_edges), block.bucket_ends
    for bucket in range(1 << bits):
        ends[bucket] = 0
    for is_placing in (False, True):
        for start in range(0, edges, CHUNK):
            count = min(CHUNK, edges - start)
            for index in range(count):
                block.ranks[index] = new_edges.start + start + index - carried
            for index in range(min(count, carried - start)):
                block.ranks[index] = block.carried[start + index]
            _rank_edges(block, count, shuffle)
            for index in range(count):
                bucket = block.ranks[CHUNK + index] >> 32 - bits
                if is_placing:
                    _write_record(block, ends[bucket], block.ranks[index])
                ends[bucket] += 1
        if not is_placing:
            _to_starts(ends, 1 << bits)


@not_inlined
def fill_buckets(block: TileMemory, carried: int, new_edges: range, shuffle: Shuffle) -> int:
    """With the first edges of `block.carried`, and some more. Returns how many bits of a rank decide its bucket."""
    edges, bits = carried + len(new_edges), 0
    while edges > MOST_BINS and edges >> bits > BUCKET_RECORDS and 1 << bits < MOST_BUCKETS:
        bits += 1
    if bits:
        _distribute_records(block, carried, new_edges, bits, shuffle)
    elif block.tiles > 1 or block.bucket_ends[0] == 0:  # The one bucket of a single tile is the same in every round.
        for place in range(carried):
            _write_record(block, place, block.carried[place])
        for index in range(len(new_edges)):
            _write_record(block, carried + index, new_edges.start + index)
        block.bucket_ends[0] = edges
    return bits


@not_inlined
def sort_bucket(block: TileMemory, first: int, last: int, bucket_bits: int, shuffle: Shuffle) -> None:
    """Fills `block.order` with `rank << RECORD_BITS | record`, ascending."""
    count, bits, is_whole = last - first, 0, (block.tiles == 1) & (bucket_bits == 0)
    for start in range(first, last, CHUNK):
        records = min(CHUNK, last - start)
        for index in range(records):
            # Without tiles or buckets the records are in the edges' order, which spares a gather.
            block.ranks[index] = start + index if is_whole else block.records[RECORD * (start + index)]
        _rank_edges(block, records, shuffle)
        for index in range(records):
            block.unsorted[start - first + index] = block.ranks[CHUNK + index] << RECORD_BITS | start + index
    while count >> bits and 1 << bits < MOST_BINS:
        bits += 1
    _counting_sort(block, count, 32 + RECORD_BITS - bucket_bits - bits, 1 << bits)
    if count:
        _insertion_sort(block, count)


def _counting_sort(block: TileMemory, count: int, shift: int, bins: int) -> None:
    """On some bits of the items."""
    for bin_ in range(bins):
        block.bins[bin_] = 0
    for index in range(count):
        block.bins[block.unsorted[index] >> shift & bins - 1] += 1
    _to_starts(block.bins, bins)
    for index in range(count):
        bin_ = block.unsorted[index] >> shift & bins - 1
        block.order[block.bins[bin_]] = block.unsorted[index]
        block.bins[bin_] += 1


def _insertion_sort(block: TileMemory, count: int) -> None:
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
