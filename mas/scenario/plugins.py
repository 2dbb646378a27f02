"""The kinds that one scenario can name: the built-in ones, its script's, and those of its own plug-ins."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mas.errors import BadInput
from mas.rules.base import FAMILIES, Register, Rule, plain, using
from mas.scenario.data_files import DataFiles
from mas.scenario.plugin_import import Importer
from mas.scenario.user_code import blame


@dataclass(frozen=True)
class Code:
    """As it was when the scenario was built. Later edits and redefinitions do not reach it."""

    kinds: Register = field(repr=False)
    files: dict[str, bytes]
    """The plug-ins and the modules that they import from beside them, by relative path."""
    originals: list[Path]
    """Where those were read."""
    data_files: DataFiles = field(compare=False)
    """What they have opened so far."""

    @contextmanager
    def in_use(self) -> Iterator["Code"]:
        """Scenarios that are built within, such as a sweep's points, share this code."""
        token = _in_use.set(self)
        try:
            with using(self.kinds):
                yield self
        finally:
            _in_use.reset(token)


_in_use: ContextVar[Code | None] = ContextVar("code", default=None)


def code_for(plugins: Any) -> Code:
    """Runs the files under a scenario's `plugins` afresh."""
    if code := _in_use.get():
        return code
    # The scenario's own validation reports anything but a list.
    paths = [Path(str(name)).resolve() for name in plugins] if isinstance(plugins, list | tuple) else []
    importer = Importer([path.parent for path in paths])
    if paths:
        with importer.installed():
            for path in dict.fromkeys(paths):
                _run(importer, path)
    return Code(_register(importer.rules), importer.files, importer.originals, importer.data_files)


def _run(importer: Importer, path: Path) -> None:
    if not path.is_file():
        raise BadInput(f"names {path}, which is not a file", ["plugins"])
    try:
        importer.run(path)
        for rule in importer.rules:
            # Annotations that are text can be resolved only while their module is in place.
            rule.model_rebuild()
    except (Exception, SystemExit) as error:
        raise BadInput(f"failed at {blame(error) or f'{path}: {error}'}", ["plugins"]) from error


def _register(rules: list[type[Rule]]) -> Register:
    own: Register = {family: {} for family in FAMILIES}
    for rule in rules:
        if (first := own[rule.family].setdefault(plain(rule.kind), rule)) is not rule:
            both = f"{first.__name__} and {rule.__name__}"
            raise BadInput(f'define the {rule.family} "{rule.kind}" twice, as {both}', ["plugins"])
    return {family: FAMILIES[family] | kinds for family, kinds in own.items()}
