"""A whole round's payoff, from the games on an agent's edges or from the pools of its neighbourhoods."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mas.engine.kernels.choosing import action_reader, state_reader
from mas.engine.kernels.learning import outcome_reader, shaper
from mas.engine.kernels.spans import Run, Span, SpanKernel, over_runs
from mas.engine.kernels.tallies import tallies
from mas.engine.memory import BlockMemory, CohortMemory
from mas.engine.plan.spec import Role
from mas.rules.events import Neighbourhood

POOL = 2
"""A pool is the number of its players and its pot."""


def as_float(count: int) -> float:
    # Through 32 bits, the widest integers that every vector unit converts.
    return float(np.int32(count))


Settled = tuple[float, float, bool]
"""A total payoff and reward, and whether a bonus was earned."""


def totalling(role: Role) -> Callable[[BlockMemory, CohortMemory, int, int, int, int, bool], Settled]:
    self_play, state_of, outcome_of, shape = role.self_play, state_reader(role), outcome_reader(role), shaper(role)
    *_, met, times = tallies(role)

    def total(
        block: BlockMemory, cohort: CohortMemory, cell: int, at: int, index: int, action: int, united: bool
    ) -> Settled:
        """Of an action against the tally at `index`."""
        payoff, reward, earned = -0.0, -0.0, False
        for theirs in met(block, index):
            games = times(block, index, theirs) + (self_play and theirs == action)
            outcome = outcome_of(cohort, at, action, theirs, state_of(block, cell), united)
            shaped, earns = shape(cohort, cell, at, outcome)
            payoff += as_float(games) * outcome.payoff
            reward += as_float(games) * shaped
            earned |= earns & bool(np.int32(games) > 0)
        return payoff, reward, earned

    return total


def unity_reader(role: Role) -> Callable[[BlockMemory, int], bool]:
    sees_everyone = role.sees_everyone
    return lambda block, at: sees_everyone and block.united[at] != 0


def settling(role: Role) -> Callable[[BlockMemory, CohortMemory, Span, int], Settled]:
    is_group_game, as_action, is_united = role.form == "group", action_reader(role), unity_reader(role)
    total = totalling(role)

    def settle(block: BlockMemory, cohort: CohortMemory, span: Span, index: int) -> Settled:
        """For a tallied cell."""
        cell, at = span.cell + index, span.at + index
        if is_group_game:
            return block.payoffs[cell], block.payoffs[cell], False
        return total(block, cohort, cell, at, index, as_action(block.actions[cell]), is_united(block, at))

    return settle


def combining(role: Role) -> Callable[[float, int], float]:
    mean_payoffs, own_games = role.mean_payoffs, int(role.self_play or role.form == "group")

    def combine(total: float, neighbours: int) -> float:
        return total / as_float(neighbours + own_games) if mean_payoffs else total

    return combine


def member(block: BlockMemory, slot: int, place: int) -> int:
    """A neighbourhood's host, in the place before its first neighbour's, or else that neighbour."""
    return slot if place < block.offsets[slot] else block.neighbours[place]


def _games(block: BlockMemory, cell: int) -> int:
    return int(np.int32(block.cell_degrees[cell] + 1))


def pooling(role: Role) -> SpanKernel:
    game_of: Any = role.group_game

    def pool(block: BlockMemory, cohort: CohortMemory, span: Span, run: Run) -> None:
        cell, at = span.cell + run.start, span.at + run.start
        for entry in range(POOL * cell, POOL * (cell + run.cells)):
            block.pools[entry] = 0.0
        for place in range(block.offsets[run.slot] - 1, block.offsets[run.slot + 1]):
            other = member(block, run.slot, place) * block.lanes + span.at
            for offset in range(run.cells):
                game, action = game_of(cohort, cell + offset, at + offset), block.actions[other + offset]
                block.pools[POOL * (cell + offset)] += as_float(game.takes_part(action))
                block.pools[POOL * (cell + offset) + 1] += game.stake(action, _games(block, other + offset))

    return over_runs(pool)


def paying(role: Role) -> SpanKernel:
    """Stores each cell's total payoff."""
    game_of: Any = role.group_game
    gather, settle = tallies(role).gather, settling(role)

    def pay_from_edges(block: BlockMemory, cohort: CohortMemory, span: Span) -> None:
        gather(block, cohort, span)
        for index in range(span.cells):
            block.payoffs[span.cell + index] = settle(block, cohort, span, index)[0]

    def pay_from_pools(block: BlockMemory, cohort: CohortMemory, span: Span, run: Run) -> None:
        cell, at = span.cell + run.start, span.at + run.start
        for offset in range(run.cells):
            block.payoffs[cell + offset] = 0.0
        for place in range(block.offsets[run.slot] - 1, block.offsets[run.slot + 1]):
            host = member(block, run.slot, place) * block.lanes + span.at
            for offset in range(run.cells):
                game, action = game_of(cohort, cell + offset, at + offset), block.actions[cell + offset]
                pool, stake = POOL * (host + offset), game.stake(action, _games(block, cell + offset))
                players = int(np.int32(block.pools[pool]))
                group = Neighbourhood(_games(block, host + offset), players, block.pools[pool + 1])
                block.payoffs[cell + offset] += game.payoff(action, stake, group)

    return over_runs(pay_from_pools) if role.form == "group" else pay_from_edges
