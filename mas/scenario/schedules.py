"""The schedules that a scenario can name, and all that is known of them outside `mas.engine.schedules`."""

from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from mas.rules.parameters import one_of


class Timing(NamedTuple):
    meaning: str
    all_at_once: bool = False
    """All agents choose before any learns. A shaping that sees everyone needs that."""
    by_edge: bool = False
    """An agent chooses and learns for each game apart, rather than once for all its neighbours."""

    @property
    def takes_turns(self) -> bool:
        """One agent at a time acts against standing actions, so the graph cannot be cut."""
        return not (self.all_at_once or self.by_edge)


SCHEDULES = {
    "sync": Timing(
        "each round, every agent chooses one action for all its games, and then learns once from their payoffs",
        all_at_once=True,
    ),
    "async": Timing(
        "each round, every edge is played once in random order; both ends choose afresh and learn at once",
        by_edge=True,
    ),
    "random_sequential": Timing(
        "n times a round, one random agent updates against all its neighbours' standing actions "
        "(not edge by edge, as under async)"
    ),
}

if TYPE_CHECKING:
    ScheduleName = str
else:
    ScheduleName = Annotated[Literal[*SCHEDULES], one_of(*SCHEDULES)]
