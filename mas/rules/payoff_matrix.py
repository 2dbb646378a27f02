"""A game given by its table of payoffs."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, TypeAdapter, ValidationError, model_validator

from mas.errors import BadInput
from mas.rules.games import MatrixGame
from mas.rules.parameters import Number

Entry = Number | tuple[Number, Number]
_ENTRY: TypeAdapter[Entry] = TypeAdapter(Entry, config={"allow_inf_nan": False, "defer_build": True})


def _read_entry(entry: Any) -> Entry:
    try:
        return _ENTRY.validate_python(entry)
    except ValidationError:
        raise BadInput(f"must be a finite number or a pair of them, but is {entry}") from None


class Matrix(MatrixGame, kind="matrix"):
    """Any game of two players with the same named actions. If the first is named C, it counts as cooperation."""

    actions: tuple[Annotated[str, BeforeValidator(str)], ...] = ("C", "D")
    """The actions' names."""
    payoffs: tuple[tuple[Annotated[Entry, BeforeValidator(_read_entry)], ...], ...]
    """The row player's payoff against each column. For an asymmetric game, pairs: [node 0's, node 1's]."""

    @model_validator(mode="after")
    def _is_square(self) -> Self:
        count, lengths = len(self.actions), [len(row) for row in self.payoffs]
        if lengths != [count] * count:
            names = ", ".join(self.actions)
            raise BadInput(f"needs {count} rows of {count}, for {names}, but has rows of {lengths}", ["payoffs"])
        if len({isinstance(entry, tuple) for row in self.payoffs for entry in row}) > 1:
            raise BadInput("must hold only numbers or only pairs, but mixes them", ["payoffs"])
        return self

    def action_names(self) -> tuple[str, ...]:
        return self.actions

    def payoff(self, mine: int, theirs: int) -> float:
        entry = self.payoffs[mine][theirs]
        return entry[0] if isinstance(entry, tuple) else entry

    def second_payoff(self, mine: int, theirs: int) -> float:
        entry = self.payoffs[theirs][mine]
        return entry[1] if isinstance(entry, tuple) else self.payoff(mine, theirs)
