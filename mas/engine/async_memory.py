"""The arrays that only the async schedule needs."""

from typing import Any

import numpy as np

from mas.engine.buffers import TILE
from mas.engine.kernels.asynchronous import PATCH_EDGES
from mas.engine.kernels.edge_order import BUCKET_ROOM
from mas.engine.kernels.staging import ACROSS_EDGES, ACROSS_LANES, BILL_ROWS
from mas.engine.kernels.waiting import NOBODY
from mas.engine.parts import Part

MOST_PATCHES = 250


def async_memory(part: Part, lanes: int) -> dict[str, Any]:
    """Fields of `BlockMemory`. For an array, a number stands for that many zeros."""
    edges, (patches, last_patch) = len(part.edges), _patches(part)
    across_lanes = part.count == 1 and lanes >= ACROSS_LANES and edges <= ACROSS_EDGES
    return _queues(part, lanes) | {
        "edges": edges,
        "edge_numbers": part.edge_numbers,
        "played": 2 * edges * lanes,
        "patches": patches,
        "last_patch": last_patch,
        "free_from": len(last_patch),
        "order": edges,
        "spare": 2 * edges + 2,
        "buckets": BUCKET_ROOM,
        "across_lanes": int(across_lanes),
        "bill": BILL_ROWS * TILE,
        "billed": len(part.degrees),
        "homes": 2 * TILE,
        "ranks": edges * TILE * across_lanes,
        "turns": edges * TILE * across_lanes,
    }


def _patches(part: Part) -> tuple[int, np.ndarray]:
    """Even runs of the edges, as short as they can be without carrying many games from one to the next."""
    edges, last_patch = len(part.edges), np.zeros(len(part.degrees), np.uint8)
    for patches in (min(edges // PATCH_EDGES, MOST_PATCHES) // fewer for fewer in (1, 8)):
        if patches > 1:
            runs = list(enumerate(np.split(part.edges, edges * np.arange(1, patches) // patches)))
            for patch, ends in runs:
                last_patch[ends] = patch
            last_patch[len(part.seats) :] = 0
            if sum((np.maximum(*last_patch[ends].T) - patch).sum(dtype=int) for patch, ends in runs) < edges // 8:
                return patches, last_patch
    return 1, last_patch


def _queues(part: Part, lanes: int) -> dict[str, Any]:
    """For the games that wait on other blocks. Both ends of a link number its cut edges alike."""
    if not part.borders:
        return {"link_starts": 1}
    edges, seats, ends = len(part.edges), len(part.seats), part.edges.ravel()
    ghost_ends = np.flatnonzero(ends >= seats)
    links = np.searchsorted([border.ghosts.stop for border in part.borders], ends[ghost_ends], side="right")
    ghost_ends, links = ghost_ends[np.argsort(links, kind="stable")], np.sort(links)
    link_starts = np.searchsorted(links, np.arange(len(part.borders) + 1))
    link_of, cut_of = np.zeros((2, edges), np.int32)
    link_of[ghost_ends >> 1], cut_of[ghost_ends >> 1] = links, np.arange(len(links)) - link_starts[links]
    first_waiting = np.zeros(len(part.degrees) * lanes, np.int32)
    first_waiting[: seats * lanes] = NOBODY
    return {
        "first_waiting": first_waiting,
        "last_waiting": seats * lanes,
        "next_waiting": 2 * edges * lanes,
        "link_count": len(part.borders),
        "link_starts": link_starts,
        "link_of": link_of,
        "cut_of": cut_of,
        "cut_ends": (ghost_ends ^ 1).astype(np.int32),
        "outbox": len(links) * lanes,
        "inbox": len(links) * lanes,
        "posted": len(part.borders),
        "received": len(part.borders),
    }
