"""The one kernel of a spec: some phases of some rounds, for all of a block's lanes."""

from collections.abc import Callable
from typing import Any

from mas.compiler.compilation import compile_kernel
from mas.compiler.references import cached_for_a_run
from mas.engine.kernels.abreast import abreast_round
from mas.engine.kernels.asynchronous import async_round
from mas.engine.kernels.counting import count_flags, spill_ticks
from mas.engine.kernels.phases import COUNT_FLAGS, LEAN, RATES
from mas.engine.kernels.preferences import leaning_span
from mas.engine.kernels.random_sequential import random_sequential_round
from mas.engine.kernels.rates import load_window, refreshing
from mas.engine.kernels.sheets import open_sheet
from mas.engine.kernels.spans import over_spans
from mas.engine.kernels.state_games import state_game_round
from mas.engine.kernels.sync import sync_round
from mas.engine.memory import BlockMemory
from mas.engine.plan.spec import KernelSpec

_SCHEDULES = {"sync": sync_round, "async": async_round, "random_sequential": random_sequential_round}


@cached_for_a_run(64)
def compile_rounds(spec: KernelSpec) -> Callable[[BlockMemory], Callable[[int, int, int], Any]]:
    has_rates, has_flags, refresh = spec.has_rates, spec.form != "state", refreshing(spec)
    shared, is_narrow = spec.shares_parameters, any(role.is_narrow for role in spec.roles)
    keeps_leanings = any(role.keeps_leanings for role in spec.roles)
    lean = over_spans(list(map(leaning_span, spec.roles)))
    play = (abreast_round if spec.abreast else _SCHEDULES[spec.schedule] if has_flags else state_game_round)(spec)

    def play_window(block: BlockMemory, window: int, first_round: int, last_round: int, phases: int) -> None:
        first_lane, last_lane = block.window_starts[window], block.window_starts[window + 1]
        if shared:
            load_window(block, first_lane)
        if keeps_leanings and phases & LEAN:
            lean(block, first_lane, last_lane, 0)
        for round_ in range(first_round, last_round + 1):
            is_first = round_ == (first_round if shared else 0)
            if is_first or (has_rates and phases & RATES):
                refresh(block, first_lane, last_lane, round_, is_first)
            open_sheet(block, window, round_ - first_round)
            play(block, first_lane, last_lane, round_, phases)
            if has_flags and phases & COUNT_FLAGS:
                count_flags(block, first_lane, last_lane, round_, round_ == last_round)
        if is_narrow:
            for index in range(block.cohort_count):
                spill_ticks(block.cohorts[index], first_lane, last_lane - first_lane)

    def play_rounds(block: BlockMemory, first_round: int, last_round: int, phases: int) -> None:
        for start in range(first_round, last_round + 1, block.stint):
            for window in range(block.windows):
                play_window(block, window, start, min(start + block.stint - 1, last_round), phases)

    return compile_kernel(play_rounds, BlockMemory)
