"""All that `evaluate` asks for at one step: the games, a challenger's training, and the best reply."""

from dataclasses import replace
from typing import Any

import numpy as np

from mas.engine.allocation import lane_keys
from mas.engine.batch import Batch
from mas.engine.best_reply import best_reply
from mas.engine.counters import Counters
from mas.engine.draws import EVALUATION, subkeys
from mas.engine.evaluation import evaluate
from mas.engine.parts import cut
from mas.engine.study import Study
from mas.engine.world import world_of
from mas.errors import BadInput
from mas.rules.frozen import FixedPolicy
from mas.rules.games import Game, StateGame
from mas.scenario.evaluate import Rival
from mas.scenario.model import Scenario

# The rows of an assessment, after the games won, lost and drawn.
TRAINING_GAMES, REPLY_WIN, REPLY_LOSS, SCORE_ROWS = range(3, 7)
CERTAIN = 2**53
"""A probability of 1, among the integers."""


def assess(batch: Batch, policies: np.ndarray, round_: int, counts: np.ndarray, new_block: Any) -> np.ndarray:
    """Node 0's scores as [row, lane], from policies as [player, lane, state, action] and a block's counts so far."""
    game, plan, scores = batch.game, batch.evaluate, np.zeros((SCORE_ROWS, batch.lanes), np.int64)
    assert plan and isinstance(game, StateGame)
    if plan.against:
        policies = np.stack([policies[0], _rival_policies(batch, plan.against, plan.explore, policies[0], new_block)])
    scores[:3] = evaluate(game, policies, lane_keys(batch), round_, plan.games)
    # Both players count every game, so whichever of them are in the block will do.
    by_player = counts[: 2 * Counters.of(batch).per_cohort].reshape(2, -1, batch.lanes)
    ends_a_game = np.flatnonzero([True, *world_of(game).endings[:, 2]])
    scores[TRAINING_GAMES] = by_player[:, batch.design.actions + 1 + ends_a_game].sum(axis=1).max(axis=0)
    if plan.best_reply and round_ == batch.timetable.rounds:
        scores[[REPLY_WIN, REPLY_LOSS]] = np.multiply(best_reply(game, policies[0]), CERTAIN)
    return scores


def challenge(game: Game, rival: Rival) -> Study:
    """The rival's training, against a node 0 whose table is still to be filled."""
    agents = {
        "frozen": {"nodes": [0], "learner": FixedPolicy()},
        "rival": {"learner": rival.learner, "exploration": rival.exploration},
    }
    data = {"game": game, "topology": "pair", "agents": agents, "rounds": rival.rounds or 1, "record": {"trials": 0}}
    try:
        return Study(Scenario.model_validate(data))
    except BadInput as error:
        raise BadInput(str(error).removeprefix("scenario: agents.rival."), ["evaluate", "against"]) from None


def _rival_policies(batch: Batch, rival: Rival, explore: bool, frozen: np.ndarray, new_block: Any) -> np.ndarray:
    one_lane, seating = challenge(batch.game, rival).batch(np.arange(1))
    seeds = subkeys([point.seed for point in batch.points], 2**41 + EVALUATION).tolist()
    points = [one_lane.points[0]._replace(seed=seed) for seed in seeds]
    block = new_block(replace(one_lane, points=points, point_of=batch.point_of, trials=batch.trials), *cut(seating))
    block.tables(0)["policy"][0] = frozen
    block.advance(rival.rounds)
    return block.policies(explore)[1]
