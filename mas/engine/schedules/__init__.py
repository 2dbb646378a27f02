"""Each schedule as a list of phases. `mas.scenario.schedules` has their names and what they allow."""

from mas.engine.plan.spec import KernelSpec
from mas.engine.schedules.asynchronous import ASYNC
from mas.engine.schedules.phases import Schedule
from mas.engine.schedules.random_sequential import RANDOM_SEQUENTIAL
from mas.engine.schedules.state_games import STATE_GAME
from mas.engine.schedules.sync import SYNC

SCHEDULES = {"sync": SYNC, "async": ASYNC, "random_sequential": RANDOM_SEQUENTIAL}


def schedule_of(spec: KernelSpec) -> Schedule:
    return STATE_GAME if spec.form == "state" else SCHEDULES[spec.schedule]
