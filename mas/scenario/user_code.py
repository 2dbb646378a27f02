"""Tells a user's code from the libraries', to blame the right line and to send it to other nodes."""

import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from pydantic import ValidationError

from mas.errors import BadInput

OWN_PACKAGES = ("mas", "topologies")
_LIBRARY_FOLDERS = (
    Path(sysconfig.get_path("stdlib")).resolve(),
    *(Path(__file__).resolve().parents[2] / package for package in OWN_PACKAGES),
)


@cache
def is_users_file(name: str) -> bool:
    """Whether code is from a plug-in, a script, a notebook's cell or a module that is not installed."""
    if name.startswith("<"):
        return not name.startswith(("<frozen", "<string>"))
    path = Path(name).resolve()
    return path.suffix == ".py" and not _is_a_librarys(path)


def is_users_data(path: Path) -> bool:
    """Whether a file that a rule has opened holds data, rather than code or the state of the system."""
    is_systems = path.parts[1:2] in (("proc",), ("sys",), ("dev",))
    return path.is_file() and path.suffix != ".py" and not is_systems and not _is_a_librarys(path.resolve())


def _is_a_librarys(path: Path) -> bool:
    is_installed = bool({"site-packages", "dist-packages"} & set(path.parts))
    return is_installed or any(map(path.is_relative_to, _LIBRARY_FOLDERS))


def is_users_module(module: Any) -> bool:
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return isinstance(file, str) and is_users_file(file)


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that the code names, nested functions included."""
    nested = (name for inner in code.co_consts if isinstance(inner, CodeType) for name in names_in(inner))
    return list(dict.fromkeys([*code.co_names, *nested]))


def blame(error: BaseException) -> str | None:
    """The error, after the last line of a user's code that it passed through, if there is one."""
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line) for frame, line in frames]
    what = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, SyntaxError) and error.filename:
        places, what = [*places, (error.filename, error.lineno or 1)], f"{type(error).__name__}: {error.msg}"
    return next((f"{file}:{line}: {what}" for file, line in reversed(places) if is_users_file(file)), None)


@contextmanager
def blaming_user_code() -> Iterator[None]:
    """An exception in a rule's ordinary Python is bad input. Any other is a fault here, and keeps its traceback."""
    try:
        yield
    except (BadInput, ValidationError):
        raise
    except Exception as error:
        if place := blame(error):
            raise BadInput(f"a rule failed at {place}") from error
        raise


@contextmanager
def sent_by_value(cloudpickle: Any, rules: Any) -> Iterator[None]:
    """Makes `cloudpickle` send a user's modules whole, since other nodes cannot import them.

    Raises `BadInput` at once if `rules`, any object that holds them, cannot be sent.
    """
    known = cloudpickle.list_registry_pickle_by_value()
    modules = [
        module
        for name, module in list(sys.modules.items())
        if is_users_module(module) and name == module.__name__ != "__main__" and name not in known
    ]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        try:
            cloudpickle.dumps(rules)
        except Exception as error:
            advice = "import only what the rule needs, as in `from helpers import bonus`, or use the placement local"
            raise BadInput(f"a rule refers to something that cannot be sent to an actor ({error}); {advice}") from error
        yield
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
