"""Games between two frozen policies. They have draws of their own, and change nothing."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from mas.compiler.compilation import compile_kernel
from mas.engine.draws import EVALUATION, below, draw, halves, scramble, subkeys, uniform
from mas.engine.memory import Floats, Ints, Longs, Words
from mas.engine.plan.transitions import Transitions, transitions_of
from mas.evaluation.scores import DRAWN, LOST, WON
from mas.rules.games import StateGame

LONGEST_GAME = 1000
"""The steps after which a game without a limit of its own counts as a draw."""


@dataclass(slots=True)
class _Matches:
    states: int
    actions: int
    chances: int
    step_limit: int
    draw_bits: int
    policies: Floats
    moves: Ints
    results: Ints
    starts: Ints
    key_low: Words
    key_high: Words
    scores: Longs


def results_of(world: Transitions) -> np.ndarray:
    """For each ending, from node 0's side: WON, LOST or DRAWN, or -1 if the game goes on."""
    cases = [world.winners > 0, world.winners < 0, world.endings[:, 2] > 0]
    return np.select(cases, [WON, LOST, DRAWN], -1).astype(np.int32)


def _sample(matches: _Matches, row: int, bits: int) -> int:
    action, running = 0, 0.0
    for passed in range(matches.actions - 1):
        running += matches.policies[row * matches.actions + passed]
        action += running <= uniform(bits)
    return action


def _play_one(matches: _Matches, lane: int, lanes: int, low: int, high: int) -> int:
    state = matches.starts[below(draw(low, high, 0, 0), matches.chances)]
    for step in range(1, matches.step_limit + 1):
        first = _sample(matches, lane * matches.states + state, draw(low, high, step, 0))
        second = _sample(matches, (lanes + lane) * matches.states + state, draw(low, high, step, 1))
        joint = (state * matches.actions + first) * matches.actions + second
        entry = 2 * (joint * matches.chances + below(draw(low, high, step, 2), matches.chances))
        state, result = matches.moves[entry], matches.results[matches.moves[entry + 1]]
        if result >= 0:
            return result
        if draw(low, high, step, 3) < matches.draw_bits:
            break
    return DRAWN


def _play(matches: _Matches, lanes: int, games: int, _: int) -> None:
    for lane in range(lanes):
        low, high = matches.key_low[lane], matches.key_high[lane]
        for game in range(games):
            result = _play_one(matches, lane, lanes, scramble(low ^ game), scramble(high ^ scramble(game)))
            matches.scores[result * lanes + lane] += 1


@cache
def compile_evaluation() -> Any:
    return compile_kernel(_play, _Matches)


def evaluate(game: StateGame, policies: np.ndarray, lane_keys: np.ndarray, round_: int, games: int) -> np.ndarray:
    """Node 0's games as [WON, LOST or DRAWN, lane], from probabilities as [player, lane, state, action]."""
    world, (_, lanes, states, actions) = transitions_of(game), policies.shape
    scores = np.zeros((3, lanes), np.int64)
    matches = _Matches(
        states,
        actions,
        game.chances,
        game.step_limit() or LONGEST_GAME,
        round(game.evaluation_draw_chance() * 2**32),
        np.ascontiguousarray(policies),
        world.moves,
        results_of(world),
        world.starts,
        *halves(subkeys(subkeys(lane_keys, 2**40 + EVALUATION), round_)),
        scores,
    )
    compile_evaluation()(matches)(lanes, games, 0)
    return scores
