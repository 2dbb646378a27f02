"""The async schedule: each edge is played once a round, in ascending order of a hash, and both ends learn at once.

Games that share no player commute. So it is enough that each slot plays its own games in that order: it queues them,
and waits at each until its opponent has got there too. That works alike within a block and between shards.
"""

from mas.engine.schedules.asynchronous.games import make_census_step
from mas.engine.schedules.asynchronous.memory import AsyncMemory, allocate
from mas.engine.schedules.asynchronous.messages import make_receive_kernel, share_messages
from mas.engine.schedules.asynchronous.queues import make_queue_step, make_queues_kernel
from mas.engine.schedules.phases import COUNT_PREFERENCES, EachCell, Phase, Schedule

QUEUE_AND_PLAY = Phase(EachCell(make_queue_step)), Phase(make_queues_kernel)
FINISH = Phase(make_receive_kernel, shares=(share_messages,)), Phase(EachCell(make_census_step)), COUNT_PREFERENCES

ASYNC = Schedule((*QUEUE_AND_PLAY, *FINISH), AsyncMemory, allocate)
