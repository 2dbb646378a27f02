"""The user's code behind a run, as files for its result folder."""

import linecache
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

from mas.rules.base import Register, Rule, Section, plain
from mas.scenario.model import Scenario
from mas.scenario.user_code import is_users_file, is_users_module, names_in

SCRIPTS = "code"
"""The subfolder for a script or a notebook's cells. They are a record: to run them would start the run again."""


def code_files(scenario: Scenario) -> dict[str, bytes]:
    """By path within the folder. Plug-ins and their helpers lie as scenario.yaml needs them."""
    files = dict(scenario._code.files)
    sources: dict[str, None] = {}
    seen: set[int] = set()
    for rule in _rules_in(scenario, scenario._code.kinds):
        if not rule.is_from_plugin:
            sources |= dict.fromkeys(_sources(rule, seen))
    for source in sources:
        linecache.checkcache(source)
        name = re.sub(r"[^\w-]", "", Path(source).stem)
        while f"{SCRIPTS}/{name}.py" in files:
            name += "_"
        if (text := "".join(linecache.getlines(source)).encode()) and text not in files.values():
            files[f"{SCRIPTS}/{name}.py"] = text
    return files


def _rules_in(value: Any, kinds: Register) -> Iterator[type[Rule]]:
    """Of a scenario's parts, and of its sweep's values, which may be names or classes."""
    if isinstance(value, Rule):
        yield type(value)
    elif isinstance(value, type) and issubclass(value, Rule):
        yield value
    elif isinstance(value, str):
        yield from (family[plain(value)] for family in kinds.values() if plain(value) in family)
    elif isinstance(value, Section | dict | list | tuple):
        parts = vars(value) if isinstance(value, Section) else value
        for part in parts.values() if isinstance(parts, dict) else parts:
            yield from _rules_in(part, kinds)


def _sources(value: Any, seen: set[int]) -> Iterator[str]:
    """The user's files and cells that a class, function or module is written in, or refers to."""
    if id(value) in seen:
        return
    seen.add(id(value))
    reached: list[Any] = []
    if isinstance(value, type):
        home = sys.modules.get(value.__module__)
        if is_users_module(home) or value.__module__ == "__main__":
            yield from [str(home.__file__)] if home and is_users_module(home) else []
            reached = [*value.__bases__, *vars(value).values()]
    elif isinstance(value, FunctionType) and is_users_file(value.__code__.co_filename):
        yield value.__code__.co_filename
        reached = [value.__globals__.get(name) for name in names_in(value.__code__)]
    elif is_users_module(value):
        yield value.__file__
        reached = list(vars(value).values())
    for part in reached:
        yield from _sources(part, seen)
