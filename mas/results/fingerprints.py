"""Digests of all that decides a run's numbers, so that it is never resumed with something else."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from mas.engine.plan.study import Study
from mas.errors import BadInput
from mas.rules.base import Section

CHECKED_GRAPHS = 100
_ADVICE = "so going on would mix two different runs. Put it back as it was, or start a new run."


def file_digests(paths: Iterable[Path], folder: Path) -> dict[str, str]:
    """Files within the folder go by their place in it, so that it can be moved."""
    return {str(path.relative_to(folder) if path.is_relative_to(folder) else path): _digest(path) for path in paths}


def check_files(digests: dict[str, str], folder: Path) -> None:
    """An original outside the folder may be gone, since its copy is what runs."""
    for name, digest in digests.items():
        path = folder / name
        if path.is_file() and _digest(path) != digest:
            raise BadInput(f"{path} has changed since the run began, {_ADVICE}")
        if not path.is_file() and not Path(name).is_absolute():
            raise BadInput(f"{path} is missing, and the run cannot go on without it")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def study_digests(study: Study) -> dict[str, int]:
    """Covers what no file does: a generator that draws otherwise now, and rules from a notebook or a script."""
    graphs = 0
    for point_set in study.point_sets[:CHECKED_GRAPHS]:
        graphs = zlib.crc32(np.ascontiguousarray(study.graph(point_set.points[0]).edges, np.int32).data, graphs)
    digests = {"the graph": graphs}
    for rule in {rule for point_set in study.point_sets for rule in _classes(point_set.scenario)}:
        own = [base for base in rule.__mro__ if issubclass(base, Section) and not _is_from_a_file(base)]
        methods = [getattr(value, "__func__", value) for base in own for value in vars(base).values()]
        code = [_code(method, set()) for method in methods if isinstance(method, FunctionType)]
        if own:
            digests[f"the rule {rule.__name__}"] = zlib.crc32(repr(code).encode())
    return digests


def check_study(digests: dict[str, int], study: Study) -> None:
    for name, digest in study_digests(study).items():
        if digests.get(name, digest) != digest:
            raise BadInput(f"{name} has changed since the run began, {_ADVICE}")


def _is_from_a_file(rule: type) -> bool:
    return rule.__module__.startswith("mas.") or getattr(rule, "is_from_plugin", False)


def _classes(value: Any) -> Iterator[type]:
    if isinstance(value, Section):
        yield type(value)
        value = vars(value)
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ():
        yield from _classes(item)


def _code(function: FunctionType, seen: set[Any]) -> list[Any]:
    """Its instructions, and the numbers and helpers of its own module that it names, without file or line."""
    seen.add(function)
    parts: list[Any] = [_instructions(function.__code__)]
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    for value in (*named, *(cell.cell_contents for cell in function.__closure__ or ())):
        if isinstance(value, int | float):
            parts.append(value)
        elif isinstance(value, FunctionType) and value.__module__ == function.__module__ and value not in seen:
            parts.append(_code(value, seen))
    return parts


def _instructions(code: Any) -> Any:
    if isinstance(code, CodeType):
        return [code.co_code, code.co_names, list(map(_instructions, code.co_consts))]
    return sorted(map(repr, code)) if isinstance(code, frozenset) else code
