"""Lays out a block's memory, as it is before round 1."""

from dataclasses import fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from mas.engine import draws
from mas.engine.adjacency import followers, own_ends
from mas.engine.batch import Batch
from mas.engine.buffers import AGENT_COUNTS, FLAGS, NO_ACTION, STAGE_CELLS, TILE, BlockMemory, CohortMemory
from mas.engine.counters import Counters
from mas.engine.kernels import rates
from mas.engine.kernels.asynchronous import NOBODY, PATCH_EDGES
from mas.engine.kernels.edge_order import BUCKET_ROOM
from mas.engine.kernels.payoffs import POOL
from mas.engine.kernels.staging import ACROSS_EDGES, ACROSS_LANES, BILL_ROWS
from mas.engine.layout import VECTOR_TABLE, Grid
from mas.engine.parts import Part
from mas.engine.world import world_of
from mas.rules.games import StateGame
from mas.rules.learners import Uniform

WINDOW_TABLE_BYTES = 1_100_000
FLAG_ROWS = 256
"""The rounds between two unions of a cut block's flags."""


def lane_keys(batch: Batch) -> np.ndarray:
    return draws.subkeys(np.array([point.seed for point in batch.points], np.uint64)[batch.point_of], batch.trials)


def tables_of(cohort: CohortMemory, grid: Grid, lanes: int) -> np.ndarray:
    """A writable view, as [seat, lane, row, column]."""
    seats = cohort.last_seat - cohort.first_seat
    return grid.view(cohort.values, cohort.stride)[: seats * lanes].reshape(seats, lanes, grid.rows, grid.columns)


def allocate(batch: Batch, part: Part) -> BlockMemory:
    design, lanes, seats = batch.design, batch.lanes, len(part.seats)
    cells, all_cells = seats * lanes, len(part.degrees) * lanes
    window_starts = _window_starts(batch)
    pack = max(TILE // lanes, 1) if len(window_starts) == 2 else 1
    by_lane = lane_keys(batch)
    keys = draws.subkeys(by_lane, part.identity[:, None])
    offsets = np.concatenate([[0], np.cumsum(part.degrees[:seats], dtype=np.int64)])
    ends = np.ascontiguousarray(part.edges).ravel()
    grouped_ends = own_ends(ends, offsets)
    entries = [design.roles[role].table_entries for role in batch.roles]
    strides = [_stride(batch, count) for count in np.diff(part.cohort_starts).tolist()]
    value_starts = np.cumsum([0, *np.multiply(strides, entries)])
    values = _aligned(value_starts[-1])
    cohorts = [
        _cohort(batch, part, index, pack, keys, own) for index, own in enumerate(np.split(values, value_starts[1:-1]))
    ]
    stage = _aligned(max(design.actions, VECTOR_TABLE) * STAGE_CELLS)
    flag_rows = FLAG_ROWS if part.count > 1 else 1
    has_states = any(role.states > 1 for role in design.roles)
    given: dict[str, Any] = {
        "stages": [replace(cohort, first_cell=0, stride=STAGE_CELLS, values=stage) for cohort in cohorts],
        "lanes": lanes,
        "windows": len(window_starts) - 1,
        "window_starts": window_starts,
        "values": values,
        "pack": pack,
        "seats": seats,
        "cells": cells,
        "has_ghosts": int(all_cells > cells),
        "cohort_count": len(cohorts),
        "cohorts": cohorts,
        "offsets": offsets,
        "degrees": part.degrees,
        "flag_rows": flag_rows,
        "recorded_before": np.searchsorted(batch.recorded, np.arange(lanes + 1)).astype(np.int32),
        "planned": np.full(cells * any(role.learner_class.looks_ahead for role in design.roles), NO_ACTION, np.uint8),
    }
    given["lane_low"], given["lane_high"] = draws.halves(by_lane)
    zeros = {
        "fault": 1,
        "measuring": 1,
        "actions": all_cells,
        "states": cells * has_states,
        "payoffs": all_cells * design.roles[0].stores_payoffs,
        "pools": POOL * all_cells * (design.form == "group"),
        "lots": TILE,
        "avoids": TILE,
        "rewards": TILE,
        "tally": max(design.actions, 4) * TILE,
        "models": 2 * TILE,
        "united": max(lanes, TILE),
        "marks": cells,
        "flags": flag_rows * lanes,
        "flag_counts": len(FLAGS) * lanes,
        **dict.fromkeys((*AGENT_COUNTS, "agent_payoffs"), cells * bool(len(batch.recorded))),
    }
    if design.schedule != "sync":
        given["cohort_of"] = np.repeat(np.arange(len(cohorts), dtype=np.int32), np.diff(part.cohort_starts))
    if design.schedule == "async":
        given |= _for_async(part, lanes) | {"ends": ends, "own_ends": grouped_ends}
    else:
        given["neighbours"] = ends[np.bitwise_xor(grouped_ends, 1, out=grouped_ends)]
        given["followers"] = followers(given["neighbours"], offsets)
        given["key_low"], given["key_high"] = (_aligned(cells, np.uint32, half) for half in draws.halves(keys))
    if design.stages:
        across = part.count == 1 and lanes >= ACROSS_LANES and len(part.edges) <= ACROSS_EDGES
        given["across_lanes"] = int(across)
        zeros |= {"bill": BILL_ROWS * TILE, "billed": seats, "homes": 2 * TILE}
        zeros |= dict.fromkeys(("ranks", "turns"), len(part.edges) * TILE * across)
    if design.schedule == "random_sequential":
        given["seat_by_number"] = np.argsort(part.seats).astype(np.int32)
    if isinstance(batch.game, StateGame):
        given |= _for_state_game(batch.game, given, seats)
        zeros |= {"clock": cells, "script": flag_rows * lanes}
        zeros["policies"] = cells * design.roles[0].states * design.actions
    for field in fields(BlockMemory):
        if field.name not in given:
            stored = getattr(field.type, "__metadata__", None)
            given[field.name] = _aligned(zeros.get(field.name, 0), stored[0]) if stored else 0
    return BlockMemory(**given)


def _window_starts(batch: Batch) -> np.ndarray:
    entries = sum(batch.design.roles[role].table_entries for role in batch.roles)
    widest = min(TILE, max(WINDOW_TABLE_BYTES // (8 * entries + 1) // 8 * 8, 8))
    bounds = batch.point_bounds.tolist() if batch.design.shares_parameters else [0, batch.lanes]
    starts = [start for first, last in pairwise(bounds) for start in range(first, last, widest)]
    return np.array([*starts, batch.lanes], np.int32)


def _aligned(shape: Any, dtype: Any = float, values: Any = None) -> np.ndarray:
    """Zeros, or `values`, starting on a cache line. NumPy's own arrays make every other vector straddle two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    array = raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)
    if values is not None:
        array[...] = values
    return array


def _padded(length: int) -> int:
    """A stride that spreads an array's rows over the cache's sets."""
    return length + (-length % 16 if length <= 128 else (144 - length) % 512)


def _stride(batch: Batch, seats: int) -> int:
    """Staging finds a cell's values by its number alone, so then there are no gaps between cohorts."""
    return seats * batch.lanes if batch.design.stages else _padded(seats * batch.lanes)


def _cohort(batch: Batch, part: Part, index: int, pack: int, keys: np.ndarray, values: np.ndarray) -> CohortMemory:
    role, lanes, counters = batch.design.roles[batch.roles[index]], batch.lanes, Counters.of(batch)
    first, last = map(int, part.cohort_starts[index : index + 2])
    pack = max(min(pack, last - first), 1)
    width, stride = _padded(pack * lanes), _stride(batch, last - first)
    point_at = np.resize(batch.point_of, width)
    numbers = [point.parameters[index] for point in batch.points]
    varying = [row for row, values in enumerate(zip(*numbers, strict=True)) if set(map(type, values)) != {float}]
    starts = np.array([[getattr(number, "start", number) for number in row] for row in numbers], float)
    terms = np.array([[term for row in varying for term in rates.terms(own[row])] for own in numbers], float)
    settings = _aligned((starts.shape[1], width), values=starts.T[:, point_at])
    cohort = CohortMemory(
        number=index,
        role=batch.roles[index],
        player=batch.players[index],
        first_seat=first,
        last_seat=last,
        first_cell=first * lanes,
        pack=pack,
        width=width,
        parameter_rows=len(settings),
        settings=settings,
        parameters=starts[0].copy() if batch.design.shares_parameters else settings,
        rate_count=len(varying),
        rate_rows=np.array(varying, np.int32),
        rates=terms.T.take(point_at, axis=1),
        odds=_aligned(3 * width),
        stride=stride,
        values=values,
        counts=_aligned((counters.counts, width), np.int32),
        sums=np.zeros((counters.sums, width), np.int64),
    )
    bounds = batch.point_bounds
    for name, grid in role.learner.tables:
        tables = tables_of(cohort, grid, lanes)
        for point, start, stop in zip(batch.points, bounds, bounds[1:], strict=False):
            initial = point.initial[index][name]
            if isinstance(initial, Uniform):
                initial = _drawn(initial, keys[first:last, start:stop], grid)
            tables[:, start:stop] = initial
    return cohort


def _drawn(initial: Uniform, keys: np.ndarray, grid: Grid) -> np.ndarray:
    entries = 2**40 * draws.INITIAL + grid.offset + np.arange(grid.size).reshape(grid.rows, grid.columns)
    low, high = initial.uniform
    return low + (high - low) * ((draws.subkeys(keys[:, :, None, None], entries) >> 11) * 2.0**-53)


def _patches(part: Part) -> tuple[int, np.ndarray]:
    """Even runs of the edges, unless too many games would have to be carried from one to the next."""
    edges, last_patch = len(part.edges), np.zeros(len(part.degrees), np.uint8)
    for patches in (min(edges // PATCH_EDGES, 250), edges // (8 * PATCH_EDGES), edges // (64 * PATCH_EDGES)):
        if 1 < patches <= 250:
            runs = np.split(part.edges, edges * np.arange(1, patches) // patches)
            for patch, ends in enumerate(runs):
                last_patch[ends] = patch
            last_patch[len(part.seats) :] = 0
            carries = sum(
                int((np.maximum(*last_patch[ends].T) - patch).sum(dtype=int)) for patch, ends in enumerate(runs)
            )
            if carries < edges // 8:
                return patches, last_patch
    return 1, last_patch


def _for_async(part: Part, lanes: int) -> dict[str, Any]:
    edges, seats, ends = len(part.edges), len(part.seats), part.edges.ravel()
    ghost_ends = np.flatnonzero(ends >= seats)
    links = np.searchsorted([border.ghosts.stop for border in part.borders], ends[ghost_ends], side="right")
    ghost_ends, links = ghost_ends[np.argsort(links, kind="stable")], np.sort(links)
    link_starts = np.searchsorted(links, np.arange(len(part.borders) + 1))
    is_cut = bool(part.borders)
    link_of, cut_of = np.zeros((2, edges * is_cut), np.int32)
    link_of[ghost_ends >> 1], cut_of[ghost_ends >> 1] = links, np.arange(len(links)) - link_starts[links]
    first_waiting = np.zeros(len(part.degrees) * lanes * is_cut, np.int32)
    first_waiting[: seats * lanes] = NOBODY
    patches, last_patch = _patches(part)
    return {
        "patches": patches,
        "last_patch": last_patch,
        "free_from": last_patch.copy(),
        "edges": edges,
        "edge_numbers": part.edge_numbers,
        "played": np.zeros(2 * edges * lanes, np.uint8),
        "order": np.zeros(edges, np.int64),
        "spare": np.zeros(2 * edges + 2, np.int64),
        "buckets": np.zeros(BUCKET_ROOM, np.int32),
        "first_waiting": first_waiting,
        "last_waiting": np.zeros(seats * lanes * is_cut, np.int32),
        "next_waiting": np.zeros(2 * edges * lanes * is_cut, np.int32),
        "link_count": len(part.borders),
        "link_starts": link_starts,
        "link_of": link_of,
        "cut_of": cut_of,
        "cut_ends": (ghost_ends ^ 1).astype(np.int32),
        "outbox": np.zeros(len(links) * lanes, np.int64),
        "inbox": np.zeros(len(links) * lanes, np.int64),
        "posted": np.zeros(len(part.borders), np.int64),
        "received": np.zeros(len(part.borders), np.int64),
    }


def _for_state_game(game: StateGame, given: dict[str, Any], seats: int) -> dict[str, Any]:
    world, low, high = world_of(game), given["lane_low"].astype(np.int64), given["lane_high"].astype(np.int64)
    chances = draws.below(draws.draw(low, high, 0, draws.KICK_OFF), game.chances)
    return {
        "chances": game.chances,
        "step_limit": game.step_limit() or 0,
        "world": world.moves,
        "endings": world.endings,
        "starts": world.starts,
        "symmetries": world.symmetries,
        "states": np.tile(world.starts[chances], seats),
    }
