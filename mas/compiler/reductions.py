"""`max`, `min` and `sum` in compiled code: over rows too, and in single instructions that vectorise."""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mas.compiler.structs import LONG
from mas.compiler.tables import DOUBLE, Entries, Row, is_whole

_PACKED = types.StarArgTuple, types.StarArgUniTuple


def _reduction(combine: Callable[[Any, Any, Any], Any]) -> Any:
    """A stand-in for `max`, `min` or `sum` over a row, a tuple or several numbers, in Python's own order."""

    @intrinsic
    def reduce(typing: Any, *given: Any) -> Any:
        items = given[0] if len(given) == 1 and isinstance(given[0], _PACKED) else given
        row = items[0] if len(items) == 1 and isinstance(items[0], Row) else None
        numbers = items[0] if len(items) == 1 and isinstance(items[0], types.BaseTuple) else items
        if not row and not all(isinstance(number, types.Float) or is_whole(number) for number in numbers):
            return None
        result = types.int64 if not row and all(map(is_whole, numbers)) else types.float64

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = cgutils.unpack_tuple(builder, arguments[0])
            if row:
                entries = Entries(context, builder, row, values[0])
                total = cgutils.alloca_once(builder, DOUBLE)
                builder.store(entries.read(entries.row, LONG(0)), total)
                with cgutils.for_range(builder, LONG(row.grid.columns), start=LONG(1)) as loop:
                    builder.store(combine(builder, builder.load(total), entries.read(entries.row, loop.index)), total)
                return builder.load(total)
            values = values if numbers is items else cgutils.unpack_tuple(builder, values[0])
            first, *rest = (context.cast(builder, *number, result) for number in zip(values, numbers, strict=True))
            for value in rest:
                first = combine(builder, first, value)
            return first

        return result(types.StarArgTuple.from_types(list(items))), generate

    return reduce


def _keeping(relation: str) -> Callable[[Any, Any, Any], Any]:
    def combine(builder: Any, kept: Any, new: Any) -> Any:
        compare = builder.fcmp_ordered if new.type == DOUBLE else builder.icmp_signed
        return builder.select(compare(relation, new, kept), new, kept)

    return combine


REDUCTIONS = {
    "max": _reduction(_keeping(">")),
    "min": _reduction(_keeping("<")),
    "sum": _reduction(lambda builder, total, new: (builder.fadd if new.type == DOUBLE else builder.add)(total, new)),
}
