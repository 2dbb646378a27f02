"""Where a rule's parameters and tables lie in a cohort's flat arrays, and how a kernel gets its `self`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mas.compiler.references import attribute_names, attribute_value
from mas.compiler.uncompiled import rule_view
from mas.engine.memory import CohortMemory
from mas.rules.base import Rule
from mas.rules.parameters import Decay, Linear

VECTOR_TABLE = 4
"""A table of up to this many entries is reached by selects, not addresses, so that loops over cells vectorise."""


@dataclass(frozen=True)
class Grid:
    """A table for each of many items, starting `offset` rows of items into an array."""

    offset: int
    rows: int
    columns: int
    planar: bool
    """Each entry of all items lies together, rather than each item's table."""
    shared: bool = False
    """One table serves all items."""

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
        return self.view(array, 1)[0] if self.shared else self.view(array, stride)[item]


@dataclass(frozen=True)
class Binding:
    """A rule's class, and the source of each attribute that its compiled methods read."""

    rule: type[Rule]
    methods: tuple[str, ...]
    constants: tuple[tuple[str, Any], ...]
    parameters: tuple[tuple[str, int, Grid], ...]
    """Name, number of dimensions and place."""
    tables: tuple[tuple[str, Grid], ...]

    def numbers(self, rows: list[Any]) -> list[Any]:
        """Its own among a point's numbers for the cohort's parameter rows."""
        return [number for _, _, grid in self.parameters for number in rows[grid.offset : grid.offset + grid.size]]

    def __call__(self, cohort: CohortMemory, cell: int, position: int) -> Any:
        """The rule as one cell sees it."""
        attributes = dict(self.constants)
        for name, dimensions, grid in self.parameters:
            numbers = grid(cohort.parameters, cohort.width, position)
            attributes[name] = (float(numbers[0, 0]), numbers[0], numbers)[dimensions]
        for name, grid in self.tables:
            attributes[name] = grid(cohort.values, cohort.stride, cell - cohort.first_cell)
        return rule_view(self.rule, self.methods, attributes)


class ParameterRows:
    """Hands out rows of a cohort's `parameters`, and collects one sweep point's number for each."""

    def __init__(self, shared: bool, by_agent: bool) -> None:
        self.shared, self._planar = shared, not (shared and by_agent)
        self.numbers: list[float | Decay | Linear] = []

    def add(self, table: Any) -> Grid:
        grid = Grid(len(self.numbers), len(table), len(table[0]), self._planar, self.shared)
        self.numbers += [number for row in table for number in row]
        return grid

    def bind(self, rule: Rule, methods: tuple[str, ...], tables: tuple[tuple[str, Grid], ...] = ()) -> Binding:
        """Floats vary by lane, so a sweep over them compiles once. Other attributes are constants of the code."""
        names = attribute_names(type(rule), methods)
        constants, parameters = [], []
        for name in names.data:
            value = attribute_value(rule, name)
            is_literal = getattr(type(rule), name, None) is value and not isinstance(value, tuple)
            dimensions = None if is_literal else _float_dimensions(value)
            if dimensions is None:
                constants.append((name, value))
            else:
                parameters.append((name, dimensions, self.add(([[value]], [value], value)[dimensions])))
        return Binding(type(rule), names.methods, tuple(constants), tuple(parameters), tables)


def _float_dimensions(value: Any) -> int | None:
    if isinstance(value, float | Decay | Linear):
        return 0
    inner = _float_dimensions(value[0]) if type(value) is tuple and value else None
    is_even = inner == 0 or (inner == 1 and all(type(row) is tuple and len(row) == len(value[0]) for row in value))
    return inner + 1 if inner is not None and is_even else None
