"""The one kernel of a design: some phases of some rounds, for all of a block's lanes."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from mas.engine.buffers import BlockMemory
from mas.engine.design import Design
from mas.engine.kernels.asynchronous import async_round
from mas.engine.kernels.counting import count_flags
from mas.engine.kernels.phases import COUNT_FLAGS, RATES
from mas.engine.kernels.random_sequential import random_sequential_round
from mas.engine.kernels.rates import refreshing
from mas.engine.kernels.sync import sync_round
from mas.engine.kernels.turns import state_game_round
from mas.engine.native.compilation import compile_kernel

_SCHEDULES = {"sync": sync_round, "async": async_round, "random_sequential": random_sequential_round}


@lru_cache(64)
def compile_rounds(design: Design) -> Callable[[BlockMemory], Callable[[int, int, int], Any]]:
    has_rates, has_flags, refresh = design.has_rates, design.form != "state", refreshing(design)
    play = (_SCHEDULES[design.schedule] if has_flags else state_game_round)(design)

    def play_rounds(block: BlockMemory, first_round: int, last_round: int, phases: int) -> None:
        for first_lane in range(0, block.lanes, block.window):
            last_lane = min(first_lane + block.window, block.lanes)
            for round_ in range(first_round, last_round + 1):
                if phases & RATES and (has_rates or round_ == 0):
                    refresh(block, first_lane, last_lane, round_)
                play(block, first_lane, last_lane, round_, phases)
                if has_flags and phases & COUNT_FLAGS:
                    count_flags(block, first_lane, last_lane, round_)

    return compile_kernel(play_rounds, BlockMemory)
