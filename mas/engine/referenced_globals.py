"""The globals that a function reads, as opposed to attributes that happen to have their names."""

import dis
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any


def _global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _global_names(inner)


def globals_of(function: FunctionType) -> dict[str, Any]:
    scope = function.__globals__
    return {name: scope[name] for name in _global_names(function.__code__) if name in scope}
