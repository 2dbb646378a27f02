"""A state game's round, which is one step: both players choose, and then the game moves on and both learn."""

from mas.engine.exchange import ACTIONS
from mas.engine.schedules.phases import EachCell, Phase, Schedule
from mas.engine.steps.choosing import make_choose_step
from mas.engine.steps.moves import make_move_step

STATE_GAME = Schedule((Phase(EachCell(make_choose_step), shares=ACTIONS), Phase(EachCell(make_move_step))))
