"""The one kernel of a design: some phases of some rounds, for all of a block's lanes."""

from collections.abc import Callable
from typing import Any

from mas.engine.buffers import BlockMemory
from mas.engine.design import Design
from mas.engine.kernels.asynchronous import async_round
from mas.engine.kernels.counting import count_flags
from mas.engine.kernels.phases import COUNT_FLAGS, RATES
from mas.engine.kernels.random_sequential import random_sequential_round
from mas.engine.kernels.rates import load_window, refreshing
from mas.engine.kernels.sync import sync_round
from mas.engine.kernels.turns import state_game_round
from mas.engine.native.compilation import compile_kernel
from mas.engine.references import cached_for_a_run

_SCHEDULES = {"sync": sync_round, "async": async_round, "random_sequential": random_sequential_round}


@cached_for_a_run(64)
def compile_rounds(design: Design) -> Callable[[BlockMemory], Callable[[int, int, int], Any]]:
    has_rates, has_flags, refresh = design.has_rates, design.form != "state", refreshing(design)
    shared = design.shares_parameters
    play = (_SCHEDULES[design.schedule] if has_flags else state_game_round)(design)

    def play_rounds(block: BlockMemory, first_round: int, last_round: int, phases: int) -> None:
        for window in range(block.windows):
            first_lane, last_lane = block.window_starts[window], block.window_starts[window + 1]
            if shared:
                load_window(block, first_lane)
            for round_ in range(first_round, last_round + 1):
                if (has_rates and phases & RATES) or round_ == (first_round if shared else 0):
                    refresh(block, first_lane, last_lane, round_)
                play(block, first_lane, last_lane, round_, phases)
                if has_flags and phases & COUNT_FLAGS:
                    count_flags(block, first_lane, last_lane, round_)

    return compile_kernel(play_rounds, BlockMemory)
