"""The sync schedule: everyone chooses, and then everyone learns."""

from mas.engine.exchange import ACTIONS, FLAGS, POOLS, SHOWN_EARNINGS
from mas.engine.memory import BlockMemory, GroupMemory
from mas.engine.plan.counters import DEFECTED
from mas.engine.plan.spec import GroupSpec
from mas.engine.schedules.phases import EachCell, Phase, Schedule, has_pools
from mas.engine.steps.cells import Cell, CellStep
from mas.engine.steps.choosing import make_choose_step
from mas.engine.steps.counting import make_count, raise_flags
from mas.engine.steps.gathering import make_gather
from mas.engine.steps.imitation import make_model_finder, make_show_step
from mas.engine.steps.learning import make_learn
from mas.engine.steps.pools import make_pay_step, make_pool_step
from mas.engine.steps.rewarding import make_reward
from mas.rules.events import COOPERATE
from mas.rules.maths import scratch


def make_flag_step(spec: GroupSpec) -> CellStep:
    def flag_defection(block: BlockMemory, group: GroupMemory, cell: Cell) -> None:
        raise_flags(block, cell, (block.actions[cell.number] != COOPERATE) * DEFECTED)

    return flag_defection


def make_play_step(spec: GroupSpec) -> CellStep:
    actions, gather, reward = spec.actions, make_gather(spec), make_reward(spec)
    find_model, learn, count = make_model_finder(spec), make_learn(spec), make_count(spec)

    def play(block: BlockMemory, group: GroupMemory, cell: Cell) -> None:
        meeting = gather(block, cell, scratch(1, actions)[0])
        earnings = reward(block, group, cell, meeting)
        learn(block, group, cell, meeting, earnings, find_model(block, cell))
        count(block, group, cell, meeting, earnings)

    return play


SYNC = Schedule(
    (
        Phase(EachCell(make_choose_step), shares=ACTIONS),
        Phase(EachCell(make_flag_step), shares=FLAGS, when=lambda spec: spec.sees_everyone),
        Phase(EachCell(make_pool_step), shares=POOLS, when=has_pools),
        Phase(EachCell(make_pay_step), shares=SHOWN_EARNINGS, when=has_pools),
        Phase(EachCell(make_show_step), shares=SHOWN_EARNINGS, when=lambda spec: spec.imitates and not has_pools(spec)),
        Phase(EachCell(make_play_step)),
    )
)
