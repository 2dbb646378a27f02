"""The exact strength of a policy: what the best reply to it achieves, by value iteration."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from mas.compiler import compile_kernel
from mas.engine.memory import Floats, Ints
from mas.engine.plan.transitions import transitions_of
from mas.errors import BadInput
from mas.evaluation.games import LONGEST_GAME, LOST, WON, results_of
from mas.evaluation.scores import BestReply
from mas.rules.games import StateGame

SETTLED = 1e-12


@dataclass
class _Problem:
    states: int
    actions: int
    chances: int
    policy: Floats
    successors: Ints
    """By state, the policy's action, the reply and chance. The three results follow the states."""
    goes_on: Floats
    """The chance that a step does not end as a draw."""
    odds: Floats
    """The reply's chances to win and to lose on reaching each state or result."""
    new_odds: Floats
    """The same, once the game is known to go on."""


def _back_up(problem: _Problem, state: int) -> tuple[float, float]:
    best_win, best_loss = 0.0, 2.0
    for reply in range(problem.actions):
        win = loss = 0.0
        for action in range(problem.actions):
            share = problem.policy[state * problem.actions + action]
            first = ((state * problem.actions + action) * problem.actions + reply) * problem.chances
            for entry in range(first, first + problem.chances * (share > 0)):
                win += share * problem.odds[2 * problem.successors[entry]]
                loss += share * problem.odds[2 * problem.successors[entry] + 1]
        lead = (win - loss) / problem.chances - (best_win - best_loss)
        if lead > 0 or (lead == 0 and win / problem.chances > best_win):
            best_win, best_loss = win / problem.chances, loss / problem.chances
    return best_win, best_loss


def _iterate(problem: _Problem, steps: int, _: int, __: int) -> None:
    """Each pass adds a step to the horizon."""
    for _step in range(steps):
        change = 0.0
        for state in range(problem.states):
            problem.new_odds[2 * state], problem.new_odds[2 * state + 1] = _back_up(problem, state)
        for entry in range(2 * problem.states):
            odds = problem.goes_on[0] * problem.new_odds[entry]
            change, problem.odds[entry] = max(change, abs(odds - problem.odds[entry])), odds
        if change < SETTLED:
            break


@cache
def compile_best_reply() -> Any:
    return compile_kernel(_iterate, _Problem)


def best_reply(game: StateGame, policy: Any, player: int = 0) -> BestReply:
    """What the other node achieves at best against `player`, whose probabilities are `policy[..., state, action]`.

    The reply makes its wins minus its losses as high as can be, under the rules of an evaluation game.
    """
    table, policies = transitions_of(game), np.asarray(policy, float)
    states, actions = table.moves.shape[:2]
    if policies.shape[-2:] != (states, actions):
        raise BadInput(f"a policy for this game has shape {states, actions}, but this one has {policies.shape}")
    if not (policies.min() >= 0 and np.allclose(policies.sum(axis=-1), 1)):
        raise BadInput("each row of a policy must hold probabilities that add up to 1")
    moves = table.moves.swapaxes(1, 2) if player else table.moves
    results = results_of(table)[moves[..., 1]]
    successors = np.ascontiguousarray(np.where(results < 0, moves[..., 0], states + results), np.int32)
    goes_on, (odds, new_odds) = np.array([1 - game.evaluation_draw_chance()]), np.zeros((2, states + 3, 2))
    problem = _Problem(states, actions, game.chances, np.zeros((states, actions)), successors, goes_on, odds, new_odds)
    iterate, found = compile_best_reply()(problem), np.zeros((*policies.shape[:-2], 2))
    for index in np.ndindex(policies.shape[:-2]):
        problem.policy[:], odds[:] = policies[index], 0
        odds[states + (WON if player else LOST), 0] = odds[states + (LOST if player else WON), 1] = 1
        iterate(game.step_limit() or LONGEST_GAME, 0, 0)
        found[index] = new_odds[table.starts].mean(axis=0)
    return BestReply(*np.moveaxis(found, -1, 0))
