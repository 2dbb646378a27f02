"""From a file or a shipped name, and overrides, to a scenario."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from mas.errors import BadInput, suggestion
from mas.rules.base import plain
from mas.rules.files import find_file
from mas.scenario.messages import Source, located
from mas.scenario.model import Scenario
from mas.scenario.paths import has_value, key_like, with_value, within
from mas.scenario.sweep import Axis, settings
from mas.scenario.yaml_text import MAX_CHARACTERS, Document


def shipped() -> dict[str, Path]:
    """The scenarios that come with the package: beside it in a checkout, inside it in a wheel."""
    package = Path(__file__).parents[1]
    folder = package / "shipped" if (package / "shipped").is_dir() else package.parent / "scenarios"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find(name: str | Path) -> Path:
    if Path(name).is_file():
        return Path(name)
    if path := shipped().get(plain(name)):
        return path
    if Path(name).suffix == ".py" and (path := shipped().get(Path(name).stem)) and path.with_suffix(".py").is_file():
        return path.with_suffix(".py")
    raise BadInput(f'"{name}" is neither a file nor a shipped scenario; {suggestion(Path(name).stem, shipped())}')


def read_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """From the texts `PATH=VALUE`."""
    overrides = {}
    for assignment in assignments:
        path, equals, text = (part.strip() for part in assignment.partition("="))
        if not (path and equals):
            raise BadInput(f'--set needs PATH=VALUE, as in --set trials=50, but got "{assignment}"')
        overrides[path] = Document(text, f"--set {path}", tuple(path.split("."))).data
    return overrides


def load(name: str | Path, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Reads a YAML file, or a shipped scenario by name. `overrides` maps dotted paths to new values."""
    path, overrides = find(name), overrides or {}
    try:
        with path.open(encoding="utf-8-sig") as file:
            document = Document(file.read(MAX_CHARACTERS + 1), str(name))
    except (OSError, UnicodeError) as error:
        raise BadInput(f"{name}: cannot be read as UTF-8 text: {error}") from None
    folder = path.resolve().parent
    source = Source(path.stem, str(name), folder, document.lines, tuple(overrides))
    with located(source):
        if not isinstance(document.data, dict):
            raise BadInput("must be a mapping with keys such as game, topology, agents and rounds")
        data = document.data
        for key, value in overrides.items():
            data = _override(data, key, value)
        data = Scenario.spelled(data)
        plugins = data.get("plugins") or []
        data["plugins"] = [find_file(Path(str(file))) for file in (plugins if isinstance(plugins, list) else [plugins])]
        scenario = Scenario.model_validate(_with_swept_keys(data))
    scenario._source = source
    return scenario


def _override(data: dict[str, Any], path: str, value: Any) -> dict[str, Any]:
    """Sets a path, and pins it wherever the sweep would vary it."""
    sweep_key = key_like(data, "sweep")
    sweep = data.get(sweep_key)
    if within(path, "sweep") or not isinstance(sweep, dict):
        return with_value(data, path, value)
    if (cases := _cases(sweep.get(path))) is not None:
        if str(value) not in cases:
            raise BadInput(f'has no case "{value}"; {suggestion(value, cases)}', ["sweep", path])
        return {**data, sweep_key: {**sweep, path: {"cases": {str(value): cases[str(value)]}}}}
    pinned: dict[str, Any] = {}
    for name, entry in sweep.items():
        if (cases := _cases(entry)) is not None:
            pinned[name] = {"cases": {case: _pin(paths, path, value) for case, paths in cases.items()}}
        elif not within(name, path):
            inner = within(path, name) and isinstance(entry, list)
            pinned[name] = [_pin({name: item}, path, value)[name] for item in entry] if inner else entry
    return with_value({**data, sweep_key: pinned}, path, value)


def _cases(entry: Any) -> dict[str, Any] | None:
    cases = entry.get("cases") if isinstance(entry, dict) else None
    return cases if isinstance(cases, dict) and all(isinstance(paths, dict) for paths in cases.values()) else None


def _pin(paths: dict[str, Any], path: str, value: Any) -> dict[str, Any]:
    return {
        name: with_value(item, path[len(name) + 1 :], value) if within(path, name) else item
        for name, item in paths.items()
        if not within(name, path)
    }


def _with_swept_keys(data: dict[str, Any]) -> dict[str, Any]:
    """A key that is swept need not be given twice: it takes the sweep's first value."""
    if data.get("sweep") is None:
        return {**data, "sweep": {}}
    for name, entry in data["sweep"].items() if isinstance(data["sweep"], dict) else ():
        try:
            first = settings(name, TypeAdapter(Axis).validate_python(entry))[0][1]
            filled = data
            for path, value in first.items():
                filled = filled if has_value(filled, path) else with_value(filled, path, value)
        except (ValidationError, BadInput):
            continue  # The scenario's own validation reports it, with its place.
        data = filled
    return data
