"""Numba types for one agent's table and for a row of it. They behave like the NumPy views that uncompiled rules get."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from mas.compiler.hints import BAD_INDEX
from mas.compiler.layout import VECTOR_TABLE, Grid
from mas.compiler.structs import LONG, Buffer, tagged

DOUBLE = ir.DoubleType()


class _View(types.Type):
    def __init__(self, grid: Grid, tag: str, is_checked: bool = True) -> None:
        self.grid, self.tag, self.is_checked = grid, tag, is_checked
        super().__init__(f"{type(self).__name__}({tag}, {grid}, {is_checked})")


class Table(_View):
    pass


class Row(_View):
    pass


@register_model(Table)
@register_model(Row)
class _ViewModel(models.StructModel):
    def __init__(self, manager: Any, view: _View) -> None:
        members = [("start", types.CPointer(types.float64)), ("stride", types.int64), ("row", types.int64)]
        super().__init__(manager, view, [*members, ("fault", types.CPointer(types.int64))])


def make_view(builder: Any, grid: Grid, array: Any, stride: Any, item: Any, fault: Any = None) -> Any:
    """A `Table` of one item, or its first `Row`. A rule's table comes with the word in which to report a bad index."""
    within = item if grid.planar else builder.mul(item, LONG(grid.size))
    start = builder.gep(array, [builder.add(builder.mul(stride, LONG(grid.offset)), within)], inbounds=True)
    members = [start, stride if grid.planar else LONG(1), LONG(0), fault or LONG.as_pointer()(None)]
    return cgutils.make_anonymous_struct(builder, members)


def blend(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    choice = builder.select(condition, if_true, if_false)
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


@intrinsic
def select(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    signature = types.float64(types.boolean, types.float64, types.float64)
    return signature, lambda context, builder, signature, arguments: blend(builder, *arguments)


def _opaque(builder: Any, value: Any) -> Any:
    """Hides that a value was just loaded, lest writing it back become a masked store, which is slow on AMD."""
    frozen = ir.Instruction(builder.block, value.type, "freeze", [value])
    builder._insert(frozen)
    return frozen


class Entries:
    """Generates reads and writes of a view's entries. An index out of range never reaches other memory."""

    def __init__(self, context: Any, builder: Any, kind: _View, view: Any) -> None:
        self.context, self.builder, self.grid, self.tag = context, builder, kind.grid, kind.tag
        self.start, self.stride, self.row, self.fault = (builder.extract_value(view, member) for member in range(4))
        self.is_checked = kind.is_checked
        self.by_selects = self.grid.planar and self.grid.size <= VECTOR_TABLE

    def read(self, row: Any, column: Any) -> Any:
        self._check(row, column)
        if not self.by_selects:
            return tagged(self.builder, self.builder.load(self._address_of(row, column)), self.tag)
        columns = self.grid.columns
        rows = [range(start, start + columns) for start in range(0, self.grid.size, columns)]
        return self._pick(row, [self._pick(column, list(map(self._load, entries))) for entries in rows])

    def _pick(self, index: Any, values: list[Any]) -> Any:
        picked = values[0]
        for number, value in enumerate(values[1:], 1):
            picked = blend(self.builder, self.builder.icmp_unsigned("==", index, LONG(number)), value, picked)
        return picked

    def write(self, row: Any, column: Any, value: Any) -> None:
        builder = self.builder
        self._check(row, column)
        if not self.by_selects:
            tagged(builder, builder.store(value, self._address_of(row, column)), self.tag)
            return
        for entry in range(self.grid.size):
            is_entry = self._both("==", row, column, *divmod(entry, self.grid.columns))
            new = blend(builder, is_entry, value, _opaque(builder, self._load(entry)))
            store = builder.store(new, self._address(LONG(entry)))
            tagged(builder, store, self.tag, f"entry {self.grid.offset + entry}")

    def _load(self, entry: int) -> Any:
        load = self.builder.load(self._address(LONG(entry)))
        return tagged(self.builder, load, self.tag, f"entry {self.grid.offset + entry}")

    def _address(self, entry: Any) -> Any:
        return self.builder.gep(self.start, [self.builder.mul(entry, self.stride)], inbounds=True)

    def _address_of(self, row: Any, column: Any) -> Any:
        return self._address(self.builder.add(self.builder.mul(row, LONG(self.grid.columns)), column))

    def _both(self, relation: str, row: Any, column: Any, other_row: int, other_column: int) -> Any:
        compare = self.builder.icmp_unsigned
        return self.builder.and_(compare(relation, row, LONG(other_row)), compare(relation, column, LONG(other_column)))

    def _check(self, row: Any, column: Any) -> None:
        if not self.is_checked:
            return
        builder, grid = self.builder, self.grid
        is_outside = builder.not_(self._both("<", row, column, grid.rows, grid.columns))
        if self.by_selects:
            # A branch would keep the loop from vectorising, even where LLVM finds later that it is never taken.
            bit = builder.mul(builder.zext(is_outside, LONG), LONG(BAD_INDEX))
            fault = builder.or_(tagged(builder, builder.load(self.fault), "fault"), bit)
            tagged(builder, builder.store(fault, self.fault), "fault")
            return
        with builder.if_then(is_outside, likely=False):
            message = f"an index is outside a table of {grid.rows} rows and {grid.columns} columns"
            self.context.call_conv.return_user_exc(builder, IndexError, (message,))


def is_whole(kind: Any) -> bool:
    return isinstance(kind, types.Integer | types.Boolean)


def _names_an_entry(view: Any, index: Any) -> bool:
    if isinstance(view, Table):
        return isinstance(index, types.BaseTuple) and len(index) == 2 and all(map(is_whole, index))
    return isinstance(view, Row) and is_whole(index)


@type_callable(operator.getitem)
def _type_read(context: Any) -> Any:
    def typer(view: Any, index: Any) -> Any:
        if isinstance(view, Table) and is_whole(index):
            return Row(view.grid, view.tag, view.is_checked)
        return types.float64 if _names_an_entry(view, index) else None

    return typer


@type_callable(operator.setitem)
def _type_write(context: Any) -> Any:
    def typer(view: Any, index: Any, value: Any) -> Any:
        is_number = isinstance(value, types.Float) or is_whole(value)
        return types.none if _names_an_entry(view, index) and is_number and view.tag != "parameters" else None

    return typer


@type_callable(len)
def _type_length(context: Any) -> Any:
    def typer(view: Any) -> Any:
        if isinstance(view, _View):
            return types.literal(view.grid.rows if isinstance(view, Table) else view.grid.columns)
        return None

    return typer


def _indices(context: Any, builder: Any, kind: Any, index: Any) -> list[Any]:
    parts = zip(cgutils.unpack_tuple(builder, index), kind, strict=True) if not is_whole(kind) else [(index, kind)]
    return [context.cast(builder, part, part_kind, types.int64) for part, part_kind in parts]


@lower_builtin(operator.getitem, _View, types.Any)
def _read(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    indices = _indices(context, builder, signature.args[1], arguments[1])
    if isinstance(signature.return_type, Row):
        return builder.insert_value(arguments[0], indices[0], 2)
    entries = Entries(context, builder, signature.args[0], arguments[0])
    return entries.read(*[entries.row, *indices][-2:])


@lower_builtin(operator.setitem, _View, types.Any, types.Any)
def _write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    entries = Entries(context, builder, signature.args[0], arguments[0])
    row, column = [entries.row, *_indices(context, builder, signature.args[1], arguments[1])][-2:]
    entries.write(row, column, context.cast(builder, arguments[2], signature.args[2], types.float64))
    return context.get_dummy_value()


@lower_builtin(len, _View)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return LONG(signature.return_type.literal_value)


@intrinsic(prefer_literal=True)
def scratch(typing: Any, rows: Any, columns: Any) -> Any:
    if not isinstance(rows, types.IntegerLiteral) or not isinstance(columns, types.IntegerLiteral):
        return None
    grid = Grid(0, rows.literal_value, columns.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = cgutils.alloca_once(builder, ir.ArrayType(DOUBLE, grid.size), zfill=True)
        return make_view(builder, grid, builder.bitcast(array, DOUBLE.as_pointer()), LONG(1), LONG(0))

    return Table(grid, "scratch")(rows, columns), generate


def grid_maker(grid: Grid) -> Any:
    """The compiled form of calling a `Grid`, which only the engine does."""

    @intrinsic
    def make(typing: Any, array: Buffer, stride: Any, item: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return make_view(builder, grid, *arguments)

        return Table(grid, array.tag, is_checked=False)(array, types.int64, types.int64), generate

    return make
