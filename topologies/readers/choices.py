"""The advice for an ambiguous file. Each choice is tried first, so that all that are offered work."""

import json
import re
from collections.abc import Callable
from typing import Any

from topologies.graph import Graph
from topologies.limits import GraphError
from topologies.readers.source import Ambiguous, Choice, Options

MAX_TRIES = 12


def read_or_advise(read: Callable[[Options], Graph], options: Options, is_file: bool = True) -> Graph:
    try:
        return read(options)
    except Ambiguous as error:
        problem, untried = str(error), error.choices
    offers = []
    for _ in range(MAX_TRIES):
        untried = [choice for choice in untried if all(getattr(options, key) is None for key in choice)]
        if not untried:
            break
        choice = untried.pop(0)
        try:
            graph = read(options._replace(**choice))
        except Ambiguous as error:
            untried[:0] = [choice | further for further in error.choices if choice.keys().isdisjoint(further)]
        except GraphError:
            continue
        else:
            if len(graph.edges):
                offers.append(f"{_as_yaml(choice) if is_file else _as_call(choice)} ({graph.size})")
    raise GraphError(f"{problem}; {'set' if is_file else 'use'} {', or '.join(offers)}" if offers else problem)


def _as_call(choice: Choice) -> str:
    return f"topologies.from_frame(frame, {', '.join(f'{key}={value!r}' for key, value in choice.items())})"


def _as_yaml(choice: Choice) -> str:
    return " and ".join(f"{key}: {_value(value)}" for key, value in choice.items())


def _value(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_value, value))}]"
    is_plain = re.fullmatch(r"(?!(?i:yes|no|on|off|true|false|null)$)([A-Za-z][\w./-]*|[1-9]\d*)", str(value))
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)
