"""Edges as single numbers, low end << 32 | high end, so that sets of them can be sorted and searched."""

import numpy as np


def encode(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    codes = np.minimum(first, second).astype(np.int64)
    codes <<= 32
    codes |= np.maximum(first, second)
    return codes.ravel()


def decode(codes: np.ndarray) -> np.ndarray:
    """int32 rows (low, high)."""
    edges = np.empty((len(codes), 2), np.int32)
    np.right_shift(codes, 32, out=edges[:, 0], casting="unsafe")
    edges[:, 1] = codes
    return edges


def firsts(ascending: np.ndarray) -> np.ndarray:
    """Marks the first of each run of equal values."""
    marks = np.ones(len(ascending), bool)
    np.not_equal(ascending[1:], ascending[:-1], out=marks[1:])
    return marks


def distinct(values: np.ndarray) -> np.ndarray:
    """Ascending, without repeats. It sorts `values` in place, which is many times faster than `np.unique`."""
    values.sort()
    marks = firsts(values)
    return values if marks.all() else values[marks]


def are_new(codes: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Which of some ascending codes can join the ascending `present` and leave the graph simple."""
    new = firsts(codes) & (codes >> 32 != codes & 0xFFFFFFFF)
    if len(present):
        new &= present.take(np.searchsorted(present, codes), mode="clip") != codes
    return new


def merge(present: np.ndarray, new: np.ndarray) -> np.ndarray:
    merged = np.concatenate([present, new])
    merged.sort(kind="stable")  # Timsort, which merges two ascending runs in one pass.
    return merged
