"""Compiles a kernel, keeps it on disk, and explains a rule that cannot be compiled."""

import os
import re
from collections.abc import Callable
from dataclasses import fields, replace
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from mas.engine.native.fragments import OPTIONS
from mas.engine.native.memory import field_table, struct_at
from mas.engine.native.translation import Translator, digest_of
from mas.errors import BadInput

UNCOMPILED = "MAS_UNCOMPILED"

Kernel = Callable[[Any, int, int, int], Any]
"""Takes a dataclass of flat arrays, and three integers."""

_ENGINE = Path(__file__).parents[1]
_ALLOWED = (
    "A compiled method may use numbers, tuples, if, for over a range, while, math, its own parameters, tables and "
    "methods, and plain helper functions. A table takes [row, column] and [row]; a row takes [column], len, max, min, "
    f"sum and mas.argmax. Lists, dicts and new arrays are not allowed. To debug it as Python, set {UNCOMPILED}=1."
)

_body: Any
_struct_at: Any


def _entry(address: int, first: int, second: int, third: int) -> None:
    _body(_struct_at(address), first, second, third)  # noqa: F821 (each copy of this function has its own globals)


@cache
def _support_digest(struct: type) -> str:
    """Covers what shapes the machine code without being translated into it."""
    sources = [path.read_text(encoding="utf-8") for path in sorted(_ENGINE.glob("native/*.py"))]
    return digest_of(sources, (_ENGINE / "layout.py").read_text(encoding="utf-8"), _field_names(struct))


def _field_names(struct: type) -> list[Any]:
    nested = [part for field in fields(struct) for part in getattr(field.type, "__metadata__", ())]
    own = [(field.name, field.type) for field in fields(struct)]
    return own + [_field_names(part) for part in nested if hasattr(part, "__dataclass_fields__")]


_entries: dict[str, Any] = {}


def compile_kernel(kernel: Kernel, struct: type) -> Callable[[Any], Callable[[int, int, int], None]]:
    """Returns a function that ties the kernel to one instance of `struct`."""
    if os.environ.get(UNCOMPILED, "0") != "0":
        return lambda memory: partial(kernel, _with_python_numbers(memory))
    body, body_digest = Translator().translate(kernel, [])
    digest = digest_of(body_digest, _support_digest(struct))
    if digest not in _entries:
        scope = {"__name__": __name__, "_body": body, "_struct_at": struct_at(struct)}
        entry = FunctionType(_entry.__code__, scope)
        entry.__qualname__ = f"kernel_{digest}"
        try:
            _entries[digest] = numba.njit("void(int64, int64, int64, int64)", cache=True, nogil=True, **OPTIONS)(entry)
        except (NumbaError, UnsupportedBytecodeError) as error:
            raise _explained(error) from error
    return partial(_tie, _entries[digest])


def _tie(entry: Any, memory: Any) -> Callable[[int, int, int], None]:
    arrays: list[Any] = []
    call = partial(entry, field_table(memory, arrays))
    call.keep_alive = arrays  # type: ignore[attr-defined]
    return call


def _with_python_numbers(memory: Any) -> Any:
    """The same memory through views whose elements are Python's numbers, which do not overflow."""
    values = {field.name: getattr(memory, field.name) for field in fields(memory)}
    views = {name: value.reshape(-1).data for name, value in values.items() if isinstance(value, np.ndarray)}
    nested = {name: list(map(_with_python_numbers, value)) for name, value in values.items() if isinstance(value, list)}
    return replace(memory, **views, **nested)


def _explained(error: Exception) -> BadInput:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    places = re.findall(r'File "([^"]+)", line (\d+)', text)
    theirs = [(file, line) for file, line in places if not Path(file).resolve().is_relative_to(_ENGINE)]
    place = f"{Path(theirs[0][0]).resolve()}:{theirs[0][1]}: " if theirs else ""
    cause = re.search(
        r"(Untyped global|Unknown attribute|NameError|NRT required|Cannot unify|Use of unsupported).*", text
    )
    mismatch = re.findall(r">>> (.*)", text)
    reason = cause[0] if cause else f"nothing fits {mismatch[-1]}" if mismatch else text.strip().splitlines()[-1]
    return BadInput(f"{place}this rule cannot be compiled: {reason}\n{_ALLOWED}")
