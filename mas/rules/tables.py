"""How a learner declares what each agent remembers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple


class Setting(NamedTuple):
    """What is known of an agent before the run."""

    game: Any
    player: int
    """Its node on a pair; 0 on any other graph."""
    states: int
    actions: int


@dataclass(frozen=True)
class Table:
    """A table of floats for each agent, by default with a row per state and a column per action.

    `shape(learner, setting)` gives other rows and columns. `initial` is a number, or a function of the same two
    arguments that returns anything that NumPy can broadcast to the shape.
    """

    shape: Callable[[Any, Setting], tuple[int, int]] = lambda _, setting: (setting.states, setting.actions)
    initial: float | Callable[[Any, Setting], Any] = 0.0

    if TYPE_CHECKING:
        # Within a compiled method, the attribute is the agent's own table.
        def __getitem__(self, index: int | tuple[int, int]) -> Any: ...
        def __setitem__(self, index: tuple[int, int], value: float) -> None: ...
        def __len__(self) -> int: ...


def one_cell(learner: Any, setting: Setting) -> tuple[int, int]:
    return 1, 1


def per_state(learner: Any, setting: Setting) -> tuple[int, int]:
    return setting.states, 1


def even_odds(learner: Any, setting: Setting) -> float:
    return 1 / setting.actions
