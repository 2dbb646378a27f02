"""From a state game's assessments, as [evaluation, row, lane], to metrics and the learning curve."""

import numpy as np

from mas.engine.plan.batch import Batch
from mas.evaluation.scores import CERTAIN, DRAWN, LOST, REPLY_LOSS, REPLY_WIN, TRAINING_GAMES, WON, BestReply
from mas.results.metrics import Metrics, ratio


def learning_curve(scores: np.ndarray) -> Metrics:
    """Each as [evaluation, lane]."""
    won, lost, drawn = scores[:, WON], scores[:, LOST], scores[:, DRAWN]
    games = won + lost + drawn
    return {
        "eval_win": won / games,
        "eval_loss": lost / games,
        "eval_draw": drawn / games,
        "eval_win_decided": ratio(won, won + lost),
    }


def match_metrics(batch: Batch, scores: np.ndarray) -> Metrics:
    if batch.evaluate is None:
        return {}
    curve = learning_curve(scores)
    metrics = {name: values[-1] for name, values in curve.items()}
    if batch.evaluate.best_reply:
        reply = BestReply(scores[-1, REPLY_WIN] / CERTAIN, scores[-1, REPLY_LOSS] / CERTAIN)
        metrics |= {f"best_reply_{name}": getattr(reply, name) for name in ("win", "loss", "win_decided")}
    if recovery := batch.evaluate.recovery:
        change = batch.timetable.evaluations.index(recovery.after)
        is_back, games = curve["eval_win"][change:] >= recovery.win, scores[change:, TRAINING_GAMES]
        # A trial that never recovers counts all its games, so the mean is a lower bound and leaves out no slow trial.
        first = np.where(is_back.any(axis=0), is_back.argmax(axis=0), -1)
        metrics["recovery_games"] = (games[first, np.arange(len(first))] - games[0]).astype(float)
        metrics["recovered"] = is_back.any(axis=0).astype(float)
    return metrics
