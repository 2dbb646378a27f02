"""The arrays that only the async schedule needs."""

from typing import Any

import numpy as np

from mas.engine.kernels.abreast import ELSEWHERE
from mas.engine.kernels.asynchronous import WAITING
from mas.engine.kernels.bills import BILL_ROWS, ROW, WATCHED
from mas.engine.kernels.edge_order import CARD, ONE_PILE, PILE_BITS
from mas.engine.kernels.waiting import NOBODY
from mas.engine.plan.shards import Shard

PATCH_EDGES = 30_000
CARRIED_SHARE = 0.025
"""A game that is carried on costs as much again, so patches grow until only about this share are."""
CACHED_CELLS = 30_000
"""Beyond this many, memory is worth fetching ahead."""


def fixtures(shard: Shard) -> np.ndarray:
    """For each edge of a graph that is played abreast."""
    known = np.full(shard.all_edges, ELSEWHERE, np.uint32)
    known[shard.edge_numbers] = shard.edges[:, 0] | shard.edges[:, 1] << 8 | np.arange(len(shard.edges)) << 16
    return known


def async_memory(shard: Shard, keys: np.ndarray, traced_edges: np.ndarray) -> dict[str, Any]:
    """Fields of `BlockMemory`, from the lanes' keys. For an array, a number stands for that many zeros."""
    edges, (patches, first_held) = len(shard.edges), _patches(shard)
    first_held[len(shard.slots) :] = WAITING
    held_slots = len(first_held) if patches > 1 or shard.borders else 0
    repeats = np.flatnonzero(keys == keys[0])[1:].tolist()
    return _queues(shard, len(keys)) | {
        "period": next((period for period in repeats if (keys[period:] == keys[:-period]).all()), len(keys)),
        "is_large": int(len(shard.slots) * len(keys) > CACHED_CELLS),
        "edges": edges,
        "edge_numbers": shard.edge_numbers,
        "patches": patches,
        "held_slots": held_slots,
        "first_held": first_held,
        "held": held_slots,
        # One pile could hold all edges, but pages that stay untouched cost nothing.
        "carried": edges,
        "cards": CARD * edges,
        "pile_ends": 1 << PILE_BITS,
        "order": edges,
        "unsorted": edges,
        "buckets": min(2 * edges, ONE_PILE),
        "watched": np.isin(np.arange(WATCHED), traced_edges % WATCHED).astype(np.uint8),
        "bill": BILL_ROWS * ROW,
    }


def _patches(shard: Shard) -> tuple[int, np.ndarray]:
    """Even runs of the edges, as short as they can be without carrying many games on; and each slot's last one."""
    patches = min(len(shard.edges) // PATCH_EDGES, WAITING)
    if patches > 1:
        last_patch, runs = _last_patches(shard, patches)
        carried = sum((np.maximum(*last_patch[ends].T) - patch).sum(dtype=int) for patch, ends in enumerate(runs))
        patches = min(patches, int(patches * CARRIED_SHARE * len(shard.edges) / max(carried, 1)))
    return (patches, _last_patches(shard, patches)[0]) if patches > 1 else (1, np.zeros(len(shard.degrees), np.uint16))


def _last_patches(shard: Shard, patches: int) -> tuple[np.ndarray, list[np.ndarray]]:
    last_patch = np.zeros(len(shard.degrees), np.uint16)
    runs = np.split(shard.edges, len(shard.edges) * np.arange(1, patches) // patches)
    for patch, ends in enumerate(runs):
        last_patch[ends] = patch
    last_patch[len(shard.slots) :] = 0
    return last_patch, runs


def _queues(shard: Shard, lanes: int) -> dict[str, Any]:
    """For the games that wait on other blocks. Both ends of a link number its cut edges alike."""
    if not shard.borders:
        return {"link_starts": 1}
    edges, slots, ends = len(shard.edges), len(shard.slots), shard.edges.ravel()
    ghost_ends = np.flatnonzero(ends >= slots)
    links = np.searchsorted([border.ghosts.stop for border in shard.borders], ends[ghost_ends], side="right")
    ghost_ends, links = ghost_ends[np.argsort(links, kind="stable")], np.sort(links)
    link_starts = np.searchsorted(links, np.arange(len(shard.borders) + 1))
    link_of, cut_of = np.zeros((2, edges), np.int32)
    link_of[ghost_ends >> 1], cut_of[ghost_ends >> 1] = links, np.arange(len(links)) - link_starts[links]
    return {
        "first_waiting": np.full(len(shard.degrees) * lanes, NOBODY, np.int32),
        "woken": 2 * edges + 2,
        "last_waiting": slots * lanes,
        "next_waiting": 2 * edges * lanes,
        "link_count": len(shard.borders),
        "link_starts": link_starts,
        "link_of": link_of,
        "cut_of": cut_of,
        "cut_ends": (ghost_ends ^ 1).astype(np.int32),
        "outbox": len(links) * lanes,
        "inbox": len(links) * lanes,
        "posted": len(shard.borders),
        "received": len(shard.borders),
    }
