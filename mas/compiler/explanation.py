"""From Numba's pages about a rule that it cannot compile, to the user's line and the cause."""

import linecache
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType
from typing import Any

from numba.core.errors import TypingError

from mas.compiler.uncompiled import UNCOMPILED
from mas.errors import BadInput
from mas.scenario.user_code import is_users_file, names_in

_ALLOWED = (
    "A compiled method may use numbers, tuples, if, for over a range, while, math, its own parameters, tables and "
    "methods, and plain helper functions. A table takes [row, column] and [row]; a row takes [column], len, max, min, "
    f"sum and mas.argmax. Lists, dicts and new arrays are not allowed. To debug it as Python, set {UNCOMPILED}=1."
)
_CAUSES = (
    (r"NameError: name '(\w+)' is not defined", r"\1 is not defined"),
    (r"Untyped global name '(\w+)'", r"it cannot use \1"),
    (r"Unknown attribute '(\w+)' of type (\w+)", r"\2 has no attribute \1"),
    (r"it calls print", "it calls print, which works only uncompiled"),
    (
        r"Cannot resolve setattr|No definition for lowering \S+ = ",
        "it assigns to an attribute; keep what changes in a Table",
    ),
    (r"NRT required|NRT is not enabled|>>> empty\(", "it makes a list, a dict, an array or text"),
    (r"Cannot unify (.*?) for '([^.']+)", r"\2 is given two types, \1"),
    (r"Can't unify return type", "it returns different types"),
    (r"Use of unsupported (.*?)( found|\.|$)", r"it uses the unsupported \1"),
    (r"(missing a required argument.*|too many positional arguments)", r"a call has \1"),
    (r"Invalid use of getiter", "it loops over a table or a row; loop over range(len(row))"),
    (r"(?s).*>>> ([^\n]*)", r"nothing fits \1"),
    (r"Invalid use of (.*)", r"invalid use of \1"),
)


@contextmanager
def placing_faults(code: CodeType) -> Iterator[None]:
    """Adds the line to whatever stops a user's function from compiling. Numba leaves it out of half its errors."""
    if not is_users_file(code.co_filename):
        yield
        return
    try:
        if "print" in names_in(code):
            # It needs the interpreter, which a kernel cannot reach.
            raise TypingError("it calls print")
        yield
    except Exception as error:
        stages = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
        places: list[Any] = [getattr(stage, "__dict__", {}).get("loc") for stage in (*stages, error)]
        lines = [place.line for place in places if getattr(place, "filename", None) == code.co_filename]
        line = lines[-1] if lines else code.co_firstlineno
        raise TypingError(f'{error}\nFile "{code.co_filename}", line {line}') from error


def explained(error: Exception) -> BadInput:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    causes = (found.expand(words) for pattern, words in _CAUSES if (found := re.search(pattern, text, re.MULTILINE)))
    cause = next(causes, None) or next((line for line in text.splitlines() if line and "pipeline" not in line), "")
    mentions = re.findall(r'(?:File "|Raised from )([^"\n]+?)(?:", line | \()(\d+)', text)
    places = [(file, int(line)) for file, line in mentions]
    # The innermost failure comes first.
    for file, line in places:
        if is_users_file(file):
            file = file if file.startswith("<") else str(Path(file).resolve())
            quoted = f"    {source}\n" if (source := linecache.getline(file, line).strip()) else ""
            return BadInput(f"{file}:{line}: this rule cannot be compiled: {cause}\n{quoted}{_ALLOWED}")
    return BadInput(f"a rule cannot be compiled; does each method return one number? Numba says: {cause}\n{_ALLOWED}")
