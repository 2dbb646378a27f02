"""The forms of a sweep's entries."""

from collections.abc import Callable
from decimal import Decimal, localcontext
from numbers import Integral
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, WrapValidator, model_validator

from mas.errors import BadInput
from mas.rules.base import Section, plain
from mas.rules.parameters import Limits, Number
from mas.rules.topologies import Label

MAX_POINTS = 100_000


def _keep_integers(value: Any, as_float: Callable[[Any], float]) -> float:
    """A float holds 53 bits, and a seed may have 63."""
    number = as_float(value)
    return int(value) if isinstance(value, Integral) and abs(number) <= 2**64 else number


ExactNumber = Annotated[Number, WrapValidator(_keep_integers)]


class Span(Section):
    """Values from one end to the other, both included: by `step`, or `count` of them, evenly or by ratio (`log`)."""

    start: ExactNumber = Field(alias="from")
    to: ExactNumber
    step: ExactNumber | None = None
    count: Annotated[int, Limits(at_least=2, at_most=MAX_POINTS)] | None = None
    log: bool = False

    @model_validator(mode="after")
    def _can_be_listed(self) -> Self:
        if (self.step is None) == (self.count is None) or (self.log and self.step is not None):
            raise BadInput("must be {from, to, step} or {from, to, count, log}")
        if self.log and min(self.start, self.to) <= 0:
            raise BadInput(f"needs both ends above 0 for log, but runs from {self.start:g} to {self.to:g}")
        if self.step is not None:
            if self.step == 0 or self._steps() < 0:
                raise BadInput(f"must lead from {self.start:g} to {self.to:g}, but is {self.step:g}", ["step"])
            if self._steps() >= MAX_POINTS:
                raise BadInput(f"has {self._steps() + 1:,.0f} values; a sweep may have at most {MAX_POINTS:,} points")
            if self._steps() % 1:
                ends = f"from {self.start:g} to {self.to:g}"
                raise BadInput(f"must reach {ends} in whole steps, but is {self.step:g}; or use count", ["step"])
        return self

    def _steps(self) -> Decimal:
        return (_decimal(self.to) - _decimal(self.start)) / _decimal(self.step)

    def values(self) -> list[float]:
        start, to, steps = _decimal(self.start), _decimal(self.to), self.count - 1 if self.count else int(self._steps())
        has_integer_end = isinstance(self.start, int) or isinstance(self.to, int)
        if has_integer_end and not self.log and start == int(start) and to == int(to):
            stride, remainder = divmod(int(to) - int(start), steps or 1)
            if not remainder:
                return [int(start) + index * stride for index in range(steps + 1)]
        with localcontext(prec=30):
            shares = [Decimal(index) / (steps or 1) for index in range(steps + 1)]
            exact = [start * (to / start) ** share if self.log else start + (to - start) * share for share in shares]
        numbers = [float(round(value, 24) if abs(value) < 1e-20 and not self.log else value) for value in exact]
        if start != to and len(set(numbers)) < len(numbers):
            raise BadInput(f"has values from {self.start} to {self.to} that are too close to tell apart")
        return list(map(int, numbers)) if all(number.is_integer() for number in numbers) else numbers


def _decimal(number: float | None) -> Decimal:
    return Decimal(repr(number))


class Cases(Section):
    """Named cases, each of which sets several paths together."""

    cases: dict[Label, dict[str, Any]] = Field(min_length=1)


def _read_axis(entry: Any) -> Any:
    if isinstance(entry, dict):
        return (Cases if "cases" in map(plain, entry) else Span).model_validate(entry)
    if isinstance(entry, Span | Cases):
        return entry
    values = entry.tolist() if hasattr(entry, "tolist") else entry
    if not isinstance(values, list | tuple | range) or not values:
        raise BadInput(
            f"must be a list of values, {{from, to, step}}, {{from, to, count}} or {{cases}}, but is {entry}"
        )
    return list(values)


Axis = Annotated[list[Any] | Span | Cases, BeforeValidator(_read_axis)]
Position = tuple[Any, dict[str, Any]]
"""On an axis: its value or name, and the paths that it sets."""


def settings(name: str, axis: Axis) -> list[Position]:
    if isinstance(axis, Cases):
        return list(axis.cases.items())
    return [(value, {name: value}) for value in (axis.values() if isinstance(axis, Span) else axis)]
