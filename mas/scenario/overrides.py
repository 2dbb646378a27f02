"""What `--set` does to a scenario's data, and to its sweep."""

from typing import Any

from mas.errors import BadInput, suggestion
from mas.scenario.paths import key_like, names_on, to_data, with_value, within
from mas.scenario.sweep import Cases

Paths = dict[str, Any]


def overridden(data: dict[str, Any], path: str, value: Any) -> dict[str, Any]:
    """Sets a path, and pins it wherever the sweep would vary it."""
    sweep_key = key_like(data, "sweep")
    sweep = data.get(sweep_key)
    if within(path, "sweep") or not isinstance(sweep, dict):
        return with_value(data, path, value)
    name = key_like(sweep, path)
    if (cases := _cases(sweep.get(name))) is not None:
        if str(value) not in cases:
            raise BadInput(f'has no case "{value}"; {suggestion(value, cases)}', ["sweep", name])
        return {**data, sweep_key: {**sweep, name: {"cases": {str(value): cases[str(value)]}}}}
    pinned: dict[str, Any] = {}
    for name, entry in sweep.items():
        if (cases := _cases(entry)) is not None:
            pinned[name] = {"cases": _pin_cases(name, cases, path, value)}
        elif not within(name, path):
            is_inner = within(path, name) and isinstance(entry, list | tuple)
            pinned[name] = [_pin({name: item}, path, value)[name] for item in entry] if is_inner else entry
    return with_value({**data, sweep_key: pinned}, path, value)


def _cases(entry: Any) -> dict[str, Paths] | None:
    entry = dict(entry) if isinstance(entry, Cases) else entry
    cases = entry.get(key_like(entry, "cases")) if isinstance(entry, dict) else None
    if isinstance(cases, dict) and all(isinstance(paths, dict) for paths in cases.values()):
        return {str(case): paths for case, paths in cases.items()}
    return None


def _pin_cases(name: str, cases: dict[str, Paths], path: str, value: Any) -> dict[str, Paths]:
    """Cases keep their names, so they have to stay different."""
    pinned = {case: _pin(paths, path, value) for case, paths in cases.items()}
    first_like: dict[str, str] = {}
    for case in cases:
        first = first_like.setdefault(_summary(pinned[case]), case)
        if _summary(cases[first]) != _summary(cases[case]):
            problem = f'has the cases "{first}" and "{case}", which --set {path} would make the same'
            raise BadInput(f"{problem}; first keep one, with --set '{name}={first}'", ["sweep", name])
    return pinned


def _summary(paths: Paths) -> str:
    return repr(sorted(map(repr, to_data(paths).items())))


def _pin(paths: Paths, path: str, value: Any) -> Paths:
    pinned = {}
    for name, item in paths.items():
        if not within(name, path):
            outer = tuple(names_on(name))
            rest = ".".join(names_on(path)[len(outer) :])
            pinned[name] = with_value(item, rest, value, outer) if within(path, name) else item
    return pinned
