"""Works out which windows can share their draws, and lays out the sheets that hold them."""

from itertools import pairwise
from typing import Any

import numpy as np

from mas.engine.memory import TILE
from mas.engine.plan.batch import Batch, PointNumbers

SHEET_BYTES = 260_000
"""For all sheets together, so that they stay in the second-level cache."""
SHORTEST_STINT = 6
ENDLESS = 2**40


def sheet_memory(batch: Batch, keys: np.ndarray, window_starts: np.ndarray, slots: int, turns: int) -> dict[str, Any]:
    """Fields of `BlockMemory`, from the lanes' keys. For an array, a number stands for that many zeros."""
    spec, windows = batch.spec, len(window_starts) - 1
    keeps_draws = spec.abreast or any(role.keeps_leanings for role in spec.roles)
    kinds = _kinds(batch, keys, window_starts) if keeps_draws and windows > 1 else np.arange(windows)
    firsts = np.unique(kinds, return_index=True)[1]
    stint = SHEET_BYTES // (len(firsts) * turns * (slots + 2 * spec.abreast) * TILE)
    shares = len(firsts) < windows and stint >= SHORTEST_STINT
    sheets = len(firsts) * stint if shares else windows
    return {
        "turns": turns,
        "cursor": 3,
        "stint": stint if shares else ENDLESS,
        "shares_sheets": int(shares),
        "first_sheets": kinds * stint if shares else np.arange(windows),
        "fills_sheets": (np.isin(np.arange(windows), firsts) | (not shares)).astype(np.uint8),
        "dice": sheets * turns * slots * TILE if shares else TILE,
        "sides": 2 * sheets * TILE * spec.abreast,
        **dict.fromkeys(("ranks", "lineup", "low_slots", "high_slots"), sheets * turns * TILE * spec.abreast),
    }


def _kinds(batch: Batch, keys: np.ndarray, window_starts: np.ndarray) -> np.ndarray:
    """Numbers the windows, alike where their lanes have the same keys and explore at the same rates."""
    odds = _numbered([repr(_exploring(batch, point)) for point in batch.points])[batch.point_of]
    return _numbered(
        [(keys[start:stop].tobytes(), odds[start:stop].tobytes()) for start, stop in pairwise(window_starts)]
    )


def _exploring(batch: Batch, point: PointNumbers) -> list[Any]:
    by_cohort = zip(batch.roles, point.parameters, strict=True)
    return [batch.spec.roles[role].exploration.numbers(rows) for role, rows in by_cohort]


def _numbered(items: list[Any]) -> np.ndarray:
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])
