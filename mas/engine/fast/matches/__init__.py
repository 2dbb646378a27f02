"""State games, with a span's choices made in vectors.

A player that ignores the state needs no exchange in each step. It sends all its actions for a stretch of steps ahead,
as a script, and catches up on the other's afterwards.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from mas.engine.exchange import Exchange
from mas.engine.fast.spans.choosing import make_choose_step, make_greedy_case_step
from mas.engine.fast.spans.engine import SpanEngine, has_full_points
from mas.engine.fast.spans.memory import SpanMemory, span_memory
from mas.engine.memory import FLAG_LOG_ROUNDS, BlockMemory, Bytes, extended
from mas.engine.plain import ALL_PHASES, Kernel
from mas.engine.plan.batch import Batch
from mas.engine.plan.shards import Shard
from mas.engine.plan.spec import Workload
from mas.engine.schedules import schedule_of
from mas.engine.schedules.phases import Phase
from mas.engine.schedules.state_games import STATE_GAME
from mas.engine.steps.moves import make_move_step


@dataclass
class MatchMemory(SpanMemory):
    follows_script: int
    script: Bytes
    """[round, lane], for as many rounds as a shard plays in one go."""


def _swap_with_script(block: MatchMemory, lanes: range, round_: int) -> None:
    """Takes the ghost's action from the script, and leaves the own slot's in its place."""
    if block.follows_script:
        row = (round_ & FLAG_LOG_ROUNDS - 1) * block.lanes
        for lane in lanes:
            block.actions[block.lanes + lane], block.script[row + lane] = block.script[row + lane], block.actions[lane]


@dataclass(frozen=True)
class FastPath(SpanEngine):
    memory_type = MatchMemory
    make_restart_step = make_greedy_case_step

    @classmethod
    def for_workload(cls, workload: Workload) -> Self | None:
        if schedule_of(workload.spec) is not STATE_GAME:
            return None
        return cls(workload.spec.planar(), has_full_points(workload), is_narrow=False)

    @property
    def _ignoring_players(self) -> list[int]:
        return [player for player, group in enumerate(self.spec.groups) if group.learner.rule.ignores_state]

    def allocate(self, block: BlockMemory, batch: Batch, shard: Shard) -> MatchMemory:
        spans = span_memory(block, self.spec, batch, self.one_point)
        follows_script = block.is_cut and bool(self._ignoring_players)
        return extended(MatchMemory, spans, follows_script=follows_script, script=np.zeros_like(block.flag_log))

    def span_phases(self) -> list[Phase]:
        return [
            Phase(lambda spec: self.each_span(make_choose_step), STATE_GAME.phases[0].shares),
            Phase(lambda spec: _swap_with_script),
            Phase(lambda spec: self.each_span(lambda engine, group: engine.each_index(make_move_step(group)))),
        ]

    def make_shard_player(self, block: MatchMemory, kernel: Kernel, exchange: Exchange) -> Callable[[int, int], None]:
        if not block.follows_script:
            return super().make_shard_player(block, kernel, exchange)
        peer, writes = 1 - exchange.shard.index, exchange.shard.slots[0] == self._ignoring_players[0]
        before_the_move = (1 << len(self.phases()) - 2) - 1

        def play(first_round: int, last_round: int) -> None:
            if writes:
                kernel(first_round, last_round, before_the_move)
                exchange.links.send(peer, block.script.tobytes())
            block.script[:] = exchange.receive_like(peer, block.script)
            kernel(first_round, last_round, ALL_PHASES)
            if not writes:
                exchange.links.send(peer, block.script.tobytes())

        return play
