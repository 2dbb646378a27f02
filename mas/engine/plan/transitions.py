"""A state game as tables, which the kernels, the evaluation and anything else that plays it can share."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from mas.errors import BadInput
from mas.rules.games import StateGame, check_unit

MAX_MOVES = 5_000_000


@dataclass(frozen=True, eq=False)
class Transitions:
    moves: np.ndarray
    """[state, node 0's action, node 1's action, chance] holds the next state and the row of `endings`."""
    endings: np.ndarray
    """Rows of node 0's reward, node 1's, and 1 if the game is over."""
    starts: np.ndarray
    """By chance."""
    symmetries: np.ndarray
    """States, then actions, as they are, mirrored, swapped, and both."""

    @property
    def winners(self) -> np.ndarray:
        """For each ending: 1 if node 0 wins, -1 if it loses, else 0."""
        return np.sign(self.endings[:, 0] - self.endings[:, 1]) * self.endings[:, 2]


def check_size(game: StateGame, states: int) -> None:
    if (moves := states * len(game.action_names()) ** 2 * game.chances) > MAX_MOVES:
        raise BadInput(f"has {moves:,} combinations of state, actions and chance, but may have {MAX_MOVES:,}", ["game"])


@lru_cache(4)
def transitions_of(game: StateGame) -> Transitions:
    states, actions = len(game.state_names()), len(game.action_names())
    shape = states, actions, actions, game.chances
    endings: dict[tuple[float, ...], int] = {}
    moves = np.empty((np.prod(shape), 2), np.int32)
    for index, arguments in enumerate(product(*map(range, shape))):
        state, rewards, over = game.move(*arguments)
        moves[index] = state, endings.setdefault((*rewards, over), len(endings))
    starts = np.array([game.start(chance) for chance in range(game.chances)], np.int32)
    same = np.concatenate([np.arange(states), np.arange(actions)])
    mirror, swap = (same if image is None else np.concatenate(image) for image in (game.mirror(), game.swap()))
    both = np.concatenate([mirror[swap[:states]], mirror[states + swap[states:]]])
    table = Transitions(
        moves.reshape(*shape, 2), np.array(list(endings), float), starts, np.array([same, mirror, swap, both], np.int32)
    )
    reached = np.concatenate([moves[:, 0], starts, table.symmetries[:, :states].ravel()])
    if reached.min() < 0 or reached.max() >= states or not np.isfinite(table.endings).all():
        raise BadInput(f"{game.kind} must give finite rewards, and states from 0 to {states - 1}", ["game"])
    check_unit(float(abs(table.endings[:, :2]).max()))
    return table
