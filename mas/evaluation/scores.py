"""What an assessment of a state game gives."""

from typing import Any, NamedTuple

import numpy as np

# Its rows.
WON, LOST, DRAWN, TRAINING_GAMES, REPLY_WIN, REPLY_LOSS, SCORE_ROWS = range(7)
CERTAIN = 2**53
"""A probability of 1, among the integers."""


class BestReply(NamedTuple):
    """The replying player's chances in an evaluation game."""

    win: Any
    loss: Any

    @property
    def win_decided(self) -> Any:
        with np.errstate(invalid="ignore"):
            return np.divide(self.win, self.win + self.loss)
