"""Games between one browser tab and its own copy of an opponent, played on a block of the engine."""

import secrets
from typing import Any

import numpy as np

from mas.engine.draws import MOVE, below, draw
from mas.engine.kernels.phases import LEARN, RATES
from mas.engine.kernels.rounds import compile_rounds
from mas.engine.plan.transitions import transitions_of
from mas.evaluation.games import results_of
from mas.rules.soccer import Soccer
from mas.web.opponents import Opponent

SET = 10
"""The games in a set."""
WINNERS = ("C", "P", "draw")
"""By the evaluation's WON, LOST and DRAWN."""


class Match:
    def __init__(
        self, opponent: Opponent, tables: dict[str, np.ndarray], learning: bool, seed: int | None = None
    ) -> None:
        self.opponent, self.learning = opponent, learning
        self.seed = secrets.randbits(48) if seed is None else seed
        self.winners: list[str] = []
        self._steps: list[dict[str, Any]] = []
        assert isinstance(opponent.scenario.game, Soccer)
        self.game = opponent.scenario.game
        self._block, self._chance = opponent.block(self.seed), np.random.default_rng(self.seed)
        self._memory = self._block.memory
        self._kernel = compile_rounds(self._block.batch.spec)(self._memory)
        for name, table in self._block.tables(0).items():
            table[...] = tables[name]
        # Its rates go on from where the training left them.
        self._block.round = opponent.scenario.rounds
        self._take_policy()

    def _take_policy(self) -> None:
        self._policy = self._block.policies(self.opponent.explores)[0, 0].copy()

    def _position(self, state: int) -> dict[str, Any]:
        (c, p), holder = self.game.position(state)
        return {"C": c, "P": p, "ball": "CP"[holder]}

    def view(self) -> dict[str, Any]:
        state = int(self._memory.states[0])
        return {
            "position": self._position(state),
            "step": int(self._memory.clock[0]),
            "odds": dict(zip(self.game.action_names(), self._policy[state].tolist(), strict=True)),
            "winners": self.winners,
        }

    def play(self, action: int) -> tuple[dict[str, Any], dict[str, Any] | None]:
        """One step with P's action. Returns what happened, and the game's record if this ends it."""
        memory, world, names = self._memory, transitions_of(self.game), self.game.action_names()
        state, self._block.round = int(memory.states[0]), self._block.round + 1
        memory.actions[:] = reply, _ = self._chance.choice(len(names), p=self._policy[state]), action
        self._kernel(self._block.round, self._block.round, RATES | LEARN)
        # The block always learns. A frozen opponent just keeps to the policy that it began with.
        if self.learning:
            self._take_policy()
        # After a goal the block is at the next kick-off already, so the last position comes from its table of moves.
        bits = draw(int(memory.lane_low[0]), int(memory.lane_high[0]), self._block.round, MOVE)
        after, ending = world.moves[state, reply, action, below(bits, self.game.chances)].tolist()
        winner = None if memory.clock[0] else WINNERS[results_of(world)[ending]]
        moves = {"C": names[reply], "P": names[action]}
        self._steps.append({"state": state, **moves})
        step = {"moves": moves, "position": self._position(after), "winner": winner}
        return step, self._finish_game(winner) if winner else None

    def _finish_game(self, winner: str) -> dict[str, Any]:
        played, steps, self._steps = len(self.winners), self._steps, []
        self.winners.append(winner)
        return {
            "match": self.seed,
            "opponent": self.opponent.name,
            "learning": self.learning,
            "rules": {name: getattr(self.game, name) for name in ("rules", "width", "height")},
            "set": played // SET + 1,
            "game": played % SET + 1,
            "winner": winner,
            "steps": steps,
        }
