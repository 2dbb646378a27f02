"""Rewards that are worked out ahead, where they depend on little: looking one up is quicker than computing it."""

from collections.abc import Callable
from typing import Any

from mas.compiler.layout import Grid
from mas.engine.kernels.learning import outcome_reader, shaper
from mas.engine.kernels.payoffs import combining, totalling
from mas.engine.memory import TABULATED_DEGREE, TALLY_ROW, BlockMemory, CohortMemory
from mas.engine.plan.spec import Role

ROUND_REWARDS = 4 * (TABULATED_DEGREE + 1) ** 2

Setter = Callable[[BlockMemory, CohortMemory, int, int], None]


def round_code(action: int, united: bool, defectors: int, neighbours: int) -> int:
    """The place of a whole round's reward."""
    return action + 2 * united + 4 * (defectors + (TABULATED_DEGREE + 1) * neighbours)


def game_rewards(role: Role) -> Grid:
    """One game's reward, by both actions."""
    return Grid(0, 2, 2, role.in_vectors, role.shares_parameters)


def setting_rewards(role: Role) -> Setter:
    total, combine, outcome_of, shape = totalling(role), combining(role), outcome_reader(role), shaper(role)
    rewards_of: Any = game_rewards(role)

    def set_by_game(block: BlockMemory, cohort: CohortMemory, first: int, last: int) -> None:
        for outcome in range(4):
            for at in range(first, last):
                game = outcome_of(cohort, at, outcome // 2, outcome % 2, 0, False)
                reward = shape(cohort, cohort.first_cell, at, game)[0]
                rewards_of(cohort.rewards, cohort.width, at)[game.action, game.their_action] = reward

    def set_by_round(block: BlockMemory, cohort: CohortMemory, first: int, last: int) -> None:
        for neighbours in range(1, cohort.most_games + 1):
            for case in range(4 * (neighbours + 1)):
                action, united, defectors = case & 1, case & 2 != 0, case >> 2
                # Through the tally, so that it is settled just as a cell's would be.
                block.narrow_tally[0], block.narrow_tally[TALLY_ROW] = neighbours, defectors
                reward = total(block, cohort, cohort.first_cell, first, 0, action, united)[1]
                cohort.rewards[round_code(action, united, defectors, neighbours)] = combine(reward, neighbours)

    return {"game": set_by_game, "round": set_by_round, None: lambda block, cohort, first, last: None}[role.tabulates]
