"""Where a rule's parameters and tables lie in a group's flat arrays, and how a kernel gets the rule's `self`."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mas.compiler.references import attribute_names, attribute_value
from mas.compiler.uncompiled import rule_view
from mas.rules.base import Rule
from mas.rules.parameters import Decay, Linear

VECTOR_TABLE = 4
"""A planar table of up to this many entries is reached by selects, not addresses, so that loops vectorise."""


@dataclass(frozen=True)
class Grid:
    """A table for each of many items, starting `offset` rows of items into an array."""

    offset: int
    rows: int
    columns: int
    planar: bool = False
    """Each entry of all items lies together, rather than each item's table."""

    @property
    def size(self) -> int:
        return self.rows * self.columns

    def view(self, array: Any, stride: int) -> np.ndarray:
        """All the tables, as [item, row, column]."""
        region = np.asarray(array)[self.offset * stride : (self.offset + self.size) * stride]
        if self.planar:
            return region.reshape(self.rows, self.columns, stride).transpose(2, 0, 1)
        return region.reshape(stride, self.rows, self.columns)

    def __call__(self, array: Any, stride: int, item: int) -> Any:
        """One item's table, in a kernel."""
        return self.view(array, stride)[item]


Parameter = tuple[str, int, Grid]
"""A name, a number of dimensions and a place."""


@dataclass(frozen=True)
class Binding:
    """A rule's class, and the source of each attribute that its compiled methods read."""

    rule: Any
    methods: tuple[str, ...] = ()
    constants: tuple[tuple[str, Any], ...] = ()
    parameters: tuple[Parameter, ...] = ()
    tables: tuple[tuple[str, Grid], ...] = ()

    def numbers(self, rows: list[Any]) -> list[Any]:
        """Its own among a point's numbers for the group's parameter rows."""
        return [number for _, _, grid in self.parameters for number in rows[grid.offset : grid.offset + grid.size]]

    def planar(self) -> "Binding":
        """Laid out for loops over cells to vectorise."""
        return replace(
            self,
            parameters=tuple(
                (name, dimensions, replace(grid, planar=True)) for name, dimensions, grid in self.parameters
            ),
            tables=tuple((name, replace(grid, planar=grid.size <= VECTOR_TABLE)) for name, grid in self.tables),
        )

    def __call__(self, group: Any, cell: Any) -> Any:
        """The rule as one cell sees it, in a kernel."""
        attributes = dict(self.constants)
        for name, dimensions, grid in self.parameters:
            numbers = grid(group.parameters, group.points, cell.point)
            attributes[name] = (float(numbers[0, 0]), numbers[0], numbers)[dimensions]
        for name, grid in self.tables:
            attributes[name] = grid(group.values, group.stride, cell.number - group.first_cell)
        return rule_view(self.rule, self.methods, attributes)


class ParameterRows:
    """Hands out rows of a group's `parameters`, and collects one sweep point's number for each."""

    def __init__(self) -> None:
        self.numbers: list[float | Decay | Linear] = []

    def add(self, name: str, dimensions: int, value: Any) -> Parameter:
        table = ([[value]], [value], value)[dimensions]
        grid = Grid(len(self.numbers), len(table), len(table[0]))
        self.numbers += [number for row in table for number in row]
        return name, dimensions, grid

    def bind(self, rule: Rule, methods: tuple[str, ...], tables: tuple[tuple[str, Grid], ...] = ()) -> Binding:
        """Floats vary by point, so a sweep over them compiles once. Other attributes are constants of the code."""
        names = attribute_names(type(rule), methods)
        constants, parameters = [], []
        for name in names.data:
            value = attribute_value(rule, name)
            is_literal = getattr(type(rule), name, None) is value and not isinstance(value, tuple)
            dimensions = None if is_literal else _float_dimensions(value)
            if dimensions is None:
                constants.append((name, value))
            else:
                parameters.append(self.add(name, dimensions, value))
        return Binding(type(rule), names.methods, tuple(constants), tuple(parameters), tables)


def _float_dimensions(value: Any) -> int | None:
    if isinstance(value, float | Decay | Linear):
        return 0
    inner = _float_dimensions(value[0]) if type(value) is tuple and value else None
    is_even = inner == 0 or (inner == 1 and all(type(row) is tuple and len(row) == len(value[0]) for row in value))
    return inner + 1 if inner is not None and is_even else None
