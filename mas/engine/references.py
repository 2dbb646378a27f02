"""What a plain Python function refers to, found from its bytecode."""

from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from pydantic import BaseModel

from mas.rules.base import Rule
from mas.rules.tables import Table

_LIBRARIES = ("builtins", "cmath", "math", "numba", "numpy", "operator")


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that the code names, nested functions included."""
    nested = (name for inner in code.co_consts if isinstance(inner, CodeType) for name in names_in(inner))
    return list(dict.fromkeys([*code.co_names, *nested]))


def source_function(value: Any) -> FunctionType | None:
    """The Python function behind `value`, unless it belongs to a library that Numba knows by itself."""
    value = getattr(value, "py_func", value) if type(value).__module__.startswith("numba") else value
    is_ours = isinstance(value, FunctionType) and (value.__module__ or "").partition(".")[0] not in _LIBRARIES
    return value if is_ours else None


def is_namespace(value: Any) -> bool:
    """Whether `value` is a user's module, or a rule's class, whose members a function may reach by attribute."""
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] not in _LIBRARIES
    return isinstance(value, type) and issubclass(value, Rule)


def members(namespace: Any, names: list[str]) -> dict[str, Any]:
    scopes = reversed(namespace.__mro__) if isinstance(namespace, type) else [namespace]
    known = {name: value for scope in scopes if scope is not BaseModel for name, value in vars(scope).items()}
    return {name: known[name] for name in names if name in known}


def _helpers(function: FunctionType) -> Iterator[FunctionType]:
    names = names_in(function.__code__)
    values = [function.__globals__.get(name) for name in names]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    values += [member for value in values if is_namespace(value) for member in members(value, names).values()]
    return filter(None, map(source_function, values))


class Attributes(NamedTuple):
    methods: tuple[str, ...]
    data: tuple[str, ...]


@cache
def attribute_names(rule: type[Rule], entry_methods: tuple[str, ...]) -> Attributes:
    """The attributes of a rule that some methods can reach, through each other and through helper functions."""
    names = set(entry_methods)
    waiting, seen = list(members(rule, list(entry_methods)).values()), set()
    while waiting:
        function = source_function(waiting.pop())
        if function and function not in seen:
            seen.add(function)
            found = names_in(function.__code__)
            names.update(found)
            waiting += [*_helpers(function), *members(rule, found).values()]
    reached = members(rule, sorted(names))
    methods = [name for name, value in reached.items() if source_function(value)]
    constants = [name for name, value in reached.items() if not isinstance(value, Table | classmethod | staticmethod)]
    data = (names & rule.model_fields.keys()) | (set(constants) - set(methods))
    return Attributes(tuple(methods), tuple(sorted(data)))
