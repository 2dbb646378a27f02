"""Lays out a block's memory, as it is before round 1."""

from dataclasses import fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from mas.engine import draws
from mas.engine.adjacency import followers, own_ends
from mas.engine.async_memory import async_memory, fixtures
from mas.engine.cohort_memory import aligned, cohort_memories
from mas.engine.kernels.payoffs import POOL
from mas.engine.kernels.random_sequential import QUEUE
from mas.engine.memory import AGENT_COUNTS, FLAGS, NO_ACTION, STAGE_CELLS, TALLY_ROW, TILE, BlockMemory
from mas.engine.plan.batch import Batch
from mas.engine.plan.shards import Shard
from mas.engine.plan.transitions import transitions_of
from mas.engine.sheet_memory import sheet_memory
from mas.rules.games import StateGame

WINDOW_TABLE_BYTES = 1_100_000
FLAG_ROWS = 256
"""The rounds between two unions of a cut block's flags."""

Contents = dict[str, Any]
"""Fields of `BlockMemory`. For an array, a number stands for that many zeros."""


def lane_keys(batch: Batch) -> np.ndarray:
    return draws.subkeys(np.array([point.seed for point in batch.points], np.uint64)[batch.point_of], batch.trials)


def allocate(batch: Batch, shard: Shard) -> BlockMemory:
    contents = _agents(batch, shard) | _graph(batch, shard) | _workspace(batch, shard)
    if isinstance(batch.game, StateGame):
        contents |= _state_game(batch.game, contents)
    for field in fields(BlockMemory):
        value, stored = contents.get(field.name, 0), getattr(field.type, "__metadata__", None)
        if stored and isinstance(value, int):
            value = aligned(value, stored[0]) if value else np.zeros(0, np.dtype(stored[0]))
        contents[field.name] = value
    return BlockMemory(**contents)


def _window_starts(batch: Batch) -> np.ndarray:
    entries = sum(batch.spec.roles[role].table_entries for role in batch.roles)
    widest = min(TILE, max(WINDOW_TABLE_BYTES // (8 * entries + 1) // 8 * 8, 8))
    bounds = batch.point_bounds.tolist() if batch.spec.shares_parameters else [0, batch.lanes]
    starts = [start for first, last in pairwise(bounds) for start in range(first, last, widest)]
    return np.array([*starts, batch.lanes], np.int32)


def _agents(batch: Batch, shard: Shard) -> Contents:
    spec, by_lane, window_starts = batch.spec, lane_keys(batch), _window_starts(batch)
    keys = draws.subkeys(by_lane, shard.identity[:, None])
    pack = max(TILE // batch.lanes, 1) if len(window_starts) == 2 and not spec.abreast else 1
    cohorts, values = cohort_memories(batch, shard, pack, keys)
    stage = aligned(spec.actions * STAGE_CELLS)
    plans = any(role.learner_class.looks_ahead for role in spec.roles)
    contents = {
        "lanes": batch.lanes,
        "windows": len(window_starts) - 1,
        "window_starts": window_starts,
        "pack": max(cohort.pack for cohort in cohorts),
        "slots": len(shard.slots),
        "cells": keys.size,
        "cohort_count": len(cohorts),
        "cohorts": cohorts,
        "stages": [replace(cohort, first_cell=0, stride=STAGE_CELLS, values=stage) for cohort in cohorts],
        "values": values,
        "states": keys.size * any(role.states > 1 for role in spec.roles),
        "planned": np.full(keys.size * plans, NO_ACTION, np.uint8),
    }
    contents |= sheet_memory(batch, by_lane, window_starts, len(shard.slots), shard.all_edges if spec.abreast else 1)
    contents["lane_low"], contents["lane_high"] = draws.halves(by_lane)
    if spec.schedule != "async":
        contents["key_low"], contents["key_high"] = (aligned(keys.size, np.uint32, half) for half in draws.halves(keys))
    if spec.schedule != "sync":
        contents["cohort_of"] = np.repeat(np.arange(len(cohorts), dtype=np.int32), np.diff(shard.cohort_starts))
    return contents


def _graph(batch: Batch, shard: Shard) -> Contents:
    offsets = np.concatenate([[0], np.cumsum(shard.degrees[: len(shard.slots)], dtype=np.int64)])
    ends = np.ascontiguousarray(shard.edges).ravel()
    grouped = own_ends(ends, offsets)
    contents: Contents = {"offsets": offsets, "degrees": shard.degrees}
    if batch.spec.schedule == "async":
        contents |= {"ends": ends, "own_ends": grouped, "played": len(ends) * batch.lanes}
        if not batch.spec.abreast:
            traced_edges = grouped[offsets[:-1][np.isin(shard.slots, batch.traced, kind="table")]] // 2
            return contents | async_memory(shard, lane_keys(batch), traced_edges)
        contents["fixtures"], grouped = fixtures(shard), grouped.copy()
    neighbours = ends[np.bitwise_xor(grouped, 1, out=grouped)]
    if batch.spec.schedule == "random_sequential":
        contents["slot_by_number"] = np.argsort(shard.slots).astype(np.int32)
        contents |= {"queue": QUEUE, "revised": len(shard.slots) * batch.lanes}
    return contents | {"neighbours": neighbours, "followers": followers(neighbours, offsets)}


def _workspace(batch: Batch, shard: Shard) -> Contents:
    spec, lanes, flag_rows = batch.spec, batch.lanes, FLAG_ROWS if shard.count > 1 else 1
    cells, all_cells = len(shard.slots) * lanes, len(shard.degrees) * lanes
    return {
        "fault": 2,
        "actions": all_cells,
        "payoffs": all_cells * spec.roles[0].stores_payoffs,
        "cell_degrees": np.repeat(shard.degrees, lanes * spec.roles[0].stores_payoffs),
        "pools": POOL * all_cells * (spec.form == "group"),
        "lots": 2 * TILE,
        "leanings": cells,
        "tally": spec.actions * TALLY_ROW,
        "narrow_tally": 2 * TALLY_ROW,
        "codes": TILE,
        "model_payoffs": TILE,
        "model_actions": 2 * TILE,
        "united": max(lanes, TILE),
        "marks": max(lanes, TILE),
        "flag_rows": flag_rows,
        "flags": flag_rows * lanes,
        "flag_ticks": len(FLAGS) * TILE,
        "flag_counts": len(FLAGS) * lanes,
        "measuring": 1,
        "framed_round": 1,
        "recorded": batch.recorded,
        "recorded_before": np.searchsorted(batch.recorded, np.arange(lanes + 1)).astype(np.int32),
        **dict.fromkeys((*AGENT_COUNTS, "agent_payoffs"), cells * bool(len(batch.recorded))),
    }


def _state_game(game: StateGame, contents: Contents) -> Contents:
    world, low, high = (
        transitions_of(game),
        contents["lane_low"].astype(np.int64),
        contents["lane_high"].astype(np.int64),
    )
    chances = draws.below(draws.draw(low, high, 0, draws.KICK_OFF), game.chances)
    return {
        "chances": game.chances,
        "step_limit": game.step_limit() or 0,
        "world": world.moves,
        "endings": world.endings,
        "starts": world.starts,
        "symmetries": world.symmetries,
        "states": np.tile(world.starts[chances], contents["slots"]),
        "clock": contents["cells"],
        "policies": contents["cells"] * world.moves.shape[0] * world.moves.shape[1],
        "script": contents["flags"],
    }
