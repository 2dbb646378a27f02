"""Lays out a block's memory, as it is before round 1."""

from dataclasses import fields, replace
from itertools import pairwise
from typing import Any

import numpy as np

from mas.engine import draws
from mas.engine.adjacency import followers, own_ends
from mas.engine.async_memory import async_memory, fixtures
from mas.engine.batch import Batch
from mas.engine.buffers import AGENT_COUNTS, FLAGS, NO_ACTION, STAGE_CELLS, TALLY_ROW, TILE, BlockMemory
from mas.engine.cohort_memory import aligned, cohort_memories
from mas.engine.kernels.payoffs import POOL
from mas.engine.kernels.random_sequential import QUEUE
from mas.engine.parts import Part
from mas.engine.sheet_memory import sheet_memory
from mas.engine.world import world_of
from mas.rules.games import StateGame

WINDOW_TABLE_BYTES = 1_100_000
FLAG_ROWS = 256
"""The rounds between two unions of a cut block's flags."""

Contents = dict[str, Any]
"""Fields of `BlockMemory`. For an array, a number stands for that many zeros."""


def lane_keys(batch: Batch) -> np.ndarray:
    return draws.subkeys(np.array([point.seed for point in batch.points], np.uint64)[batch.point_of], batch.trials)


def allocate(batch: Batch, part: Part) -> BlockMemory:
    contents = _agents(batch, part) | _graph(batch, part) | _workspace(batch, part)
    if isinstance(batch.game, StateGame):
        contents |= _state_game(batch.game, contents)
    for field in fields(BlockMemory):
        value, stored = contents.get(field.name, 0), getattr(field.type, "__metadata__", None)
        if stored and isinstance(value, int):
            value = aligned(value, stored[0]) if value else np.zeros(0, np.dtype(stored[0]))
        contents[field.name] = value
    return BlockMemory(**contents)


def _window_starts(batch: Batch) -> np.ndarray:
    entries = sum(batch.design.roles[role].table_entries for role in batch.roles)
    widest = min(TILE, max(WINDOW_TABLE_BYTES // (8 * entries + 1) // 8 * 8, 8))
    bounds = batch.point_bounds.tolist() if batch.design.shares_parameters else [0, batch.lanes]
    starts = [start for first, last in pairwise(bounds) for start in range(first, last, widest)]
    return np.array([*starts, batch.lanes], np.int32)


def _agents(batch: Batch, part: Part) -> Contents:
    design, by_lane, window_starts = batch.design, lane_keys(batch), _window_starts(batch)
    keys = draws.subkeys(by_lane, part.identity[:, None])
    pack = max(TILE // batch.lanes, 1) if len(window_starts) == 2 and not design.abreast else 1
    cohorts, values = cohort_memories(batch, part, pack, keys)
    stage = aligned(design.actions * STAGE_CELLS)
    plans = any(role.learner_class.looks_ahead for role in design.roles)
    contents = {
        "lanes": batch.lanes,
        "windows": len(window_starts) - 1,
        "window_starts": window_starts,
        "pack": max(cohort.pack for cohort in cohorts),
        "seats": len(part.seats),
        "cells": keys.size,
        "cohort_count": len(cohorts),
        "cohorts": cohorts,
        "stages": [replace(cohort, first_cell=0, stride=STAGE_CELLS, values=stage) for cohort in cohorts],
        "values": values,
        "states": keys.size * any(role.states > 1 for role in design.roles),
        "planned": np.full(keys.size * plans, NO_ACTION, np.uint8),
    }
    contents |= sheet_memory(batch, by_lane, window_starts, len(part.seats), part.all_edges if design.abreast else 1)
    contents["lane_low"], contents["lane_high"] = draws.halves(by_lane)
    if design.schedule != "async":
        contents["key_low"], contents["key_high"] = (aligned(keys.size, np.uint32, half) for half in draws.halves(keys))
    if design.schedule != "sync":
        contents["cohort_of"] = np.repeat(np.arange(len(cohorts), dtype=np.int32), np.diff(part.cohort_starts))
    return contents


def _graph(batch: Batch, part: Part) -> Contents:
    offsets = np.concatenate([[0], np.cumsum(part.degrees[: len(part.seats)], dtype=np.int64)])
    ends = np.ascontiguousarray(part.edges).ravel()
    grouped = own_ends(ends, offsets)
    contents: Contents = {"offsets": offsets, "degrees": part.degrees}
    if batch.design.schedule == "async":
        contents |= {"ends": ends, "own_ends": grouped, "played": len(ends) * batch.lanes}
        if not batch.design.abreast:
            traced_edges = grouped[offsets[:-1][np.isin(part.seats, batch.traced, kind="table")]] // 2
            return contents | async_memory(part, lane_keys(batch), traced_edges)
        contents["fixtures"], grouped = fixtures(part), grouped.copy()
    neighbours = ends[np.bitwise_xor(grouped, 1, out=grouped)]
    if batch.design.schedule == "random_sequential":
        contents["seat_by_number"] = np.argsort(part.seats).astype(np.int32)
        contents |= {"queue": QUEUE, "revised": len(part.seats) * batch.lanes}
    return contents | {"neighbours": neighbours, "followers": followers(neighbours, offsets)}


def _workspace(batch: Batch, part: Part) -> Contents:
    design, lanes, flag_rows = batch.design, batch.lanes, FLAG_ROWS if part.count > 1 else 1
    cells, all_cells = len(part.seats) * lanes, len(part.degrees) * lanes
    return {
        "fault": 2,
        "actions": all_cells,
        "payoffs": all_cells * design.roles[0].stores_payoffs,
        "cell_degrees": np.repeat(part.degrees, lanes * design.roles[0].stores_payoffs),
        "pools": POOL * all_cells * (design.form == "group"),
        "lots": 2 * TILE,
        "leanings": cells,
        "tally": design.actions * TALLY_ROW,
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
    world, low, high = world_of(game), contents["lane_low"].astype(np.int64), contents["lane_high"].astype(np.int64)
    chances = draws.below(draws.draw(low, high, 0, draws.KICK_OFF), game.chances)
    return {
        "chances": game.chances,
        "step_limit": game.step_limit() or 0,
        "world": world.moves,
        "endings": world.endings,
        "starts": world.starts,
        "symmetries": world.symmetries,
        "states": np.tile(world.starts[chances], contents["seats"]),
        "clock": contents["cells"],
        "policies": contents["cells"] * world.moves.shape[0] * world.moves.shape[1],
        "script": contents["flags"],
    }
