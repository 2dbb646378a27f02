"""All that `evaluate` asks for at one step: the games, a challenger's training, and the best reply."""

from dataclasses import replace
from typing import Any

import numpy as np

from mas.engine.allocation import lane_keys
from mas.engine.draws import EVALUATION, subkeys
from mas.engine.plan.batch import Batch
from mas.engine.plan.counters import Counters
from mas.engine.plan.shards import cut
from mas.engine.plan.transitions import transitions_of
from mas.evaluation.best_reply import best_reply
from mas.evaluation.challenge import challenge
from mas.evaluation.games import evaluate
from mas.evaluation.scores import CERTAIN, REPLY_LOSS, REPLY_WIN, SCORE_ROWS, TRAINING_GAMES
from mas.rules.games import StateGame
from mas.scenario.evaluate import Rival


def assess(batch: Batch, policies: np.ndarray, round_: int, counts: np.ndarray, new_block: Any) -> np.ndarray:
    """Node 0's scores as [row, lane], from policies as [player, lane, state, action] and a block's counts so far."""
    game, plan, scores = batch.game, batch.evaluate, np.zeros((SCORE_ROWS, batch.lanes), np.int64)
    assert plan and isinstance(game, StateGame)
    if plan.against:
        policies = np.stack([policies[0], _rival_policies(batch, plan.against, plan.explore, policies[0], new_block)])
    scores[:3] = evaluate(game, policies, lane_keys(batch), round_, plan.games)
    # Both players count every game, so whichever of them are in the block will do.
    by_player = counts[: 2 * Counters.of(batch).per_cohort].reshape(2, -1, batch.lanes)
    ends_a_game = np.flatnonzero([True, *transitions_of(game).endings[:, 2]])
    scores[TRAINING_GAMES] = by_player[:, batch.spec.actions + 1 + ends_a_game].sum(axis=1).max(axis=0)
    if plan.best_reply and round_ == batch.timetable.rounds:
        scores[[REPLY_WIN, REPLY_LOSS]] = np.multiply(best_reply(game, policies[0]), CERTAIN)
    return scores


def _rival_policies(batch: Batch, rival: Rival, explore: bool, frozen: np.ndarray, new_block: Any) -> np.ndarray:
    one_lane, population = challenge(batch.game, rival).batch(np.arange(1))
    seeds = subkeys([point.seed for point in batch.points], 2**41 + EVALUATION).tolist()
    points = [one_lane.points[0]._replace(seed=seed) for seed in seeds]
    block = new_block(replace(one_lane, points=points, point_of=batch.point_of, trials=batch.trials), *cut(population))
    block.tables(0)["policy"][0] = frozen
    block.advance(rival.rounds)
    return block.policies(explore)[1]
