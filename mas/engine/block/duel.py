"""One lane of a state game, played a step at a time with choices that come from outside. Both players learn."""

from typing import Any, NamedTuple

from mas.compiler.uncompiled import with_python_numbers
from mas.engine.block.block import Block
from mas.engine.draws import CHOICE, MOVE
from mas.engine.exchange import ACTIONS
from mas.engine.plain import ALL_PHASES
from mas.engine.steps.cells import Cell, cell_draw
from mas.engine.steps.choosing import make_slip, sample
from mas.engine.steps.moves import Transition, lane_chance, transition


class Played(NamedTuple):
    actions: tuple[int, int]
    """As they came out."""
    move: Transition
    """From node 0's side. If the game ends there, the duel is at the next kick-off already."""


class Duel(Block):
    @property
    def state(self) -> int:
        return int(self._core.states[0])

    @property
    def clock(self) -> int:
        """The steps that this game has lasted."""
        return int(self._core.clock[0])

    def play(self, odds: tuple[Any, Any]) -> Played:
        """Takes each player's probability of each action."""
        block, self.round = with_python_numbers(self._core), self.round + 1
        for player, (spec, group) in enumerate(zip(self._engine.spec.groups, block.groups, strict=True)):
            cell = Cell(player, player, 0, 0, block.key_low[player], block.key_high[player], self.round)
            block.actions[player] = make_slip(spec)(group, cell, int(sample(odds[player], cell_draw(cell, CHOICE))[0]))
        first, second = block.actions
        move = transition(block.transitions, self.state, 0, first, second, lane_chance(block, cell, MOVE))
        choosing = next(place for place, phase in enumerate(self._engine.phases()) if phase.shares == ACTIONS)
        self._kernel(self.round, self.round, ALL_PHASES ^ 1 << choosing)
        return Played((first, second), move)
