"""Compiling ahead of the first round."""

from collections.abc import Iterable

import numpy as np

from mas.engine.adjacency import followers, own_ends
from mas.engine.folding import fold
from mas.engine.kernels.rounds import compile_rounds
from mas.engine.plan.spec import KernelSpec
from mas.evaluation.best_reply import compile_best_reply
from mas.evaluation.games import compile_evaluation


def warm_up(specs: Iterable[KernelSpec]) -> None:
    """Compiles the specs' kernels, or loads them from disk. Raises `BadInput` for a rule that cannot compile."""
    offsets = np.zeros(1, np.int64)
    followers(own_ends(np.zeros(0, np.int32), offsets), offsets)
    for width in (np.int32, np.int64):
        fold(np.zeros((0, 0), width), 1, offsets, *np.zeros((2, 0, 0), np.int64))
    for spec in specs:
        compile_rounds(spec)
        if spec.form == "state":
            compile_evaluation()
            compile_best_reply()
