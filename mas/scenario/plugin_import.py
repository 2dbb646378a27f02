"""Imports plug-ins, and the modules beside them, from their present source and without leaving a trace.

Since they do not stay in `sys.modules`, the next load sees every edit, two folders may each have a `helpers.py`, and
cloudpickle sends them by value.
"""

import importlib
import linecache
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from mas.errors import BadInput
from mas.rules.base import PLUGIN_RULES, Rule
from mas.scenario.data_files import DataFiles, watch
from mas.scenario.user_code import OWN_PACKAGES, is_users_module


class Importer:
    """Both the finder and the loader of such modules."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = list(dict.fromkeys(map(str, folders)))
        self._names: set[str] = set()
        self.files: dict[str, bytes] = {}
        """What was run, by its path from its plug-in's folder."""
        self.originals: list[Path] = []
        self.data_files: DataFiles = {}
        self.rules: list[type[Rule]] = []

    @contextmanager
    def installed(self) -> Iterator["Importer"]:
        importlib.invalidate_caches()
        theirs = [name for name, module in list(sys.modules.items()) if is_users_module(module) and name != "__main__"]
        packages = {name.partition(".")[0] for name in theirs if self._beside(name.partition(".")[0])}
        hidden = {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in packages}
        sys.meta_path.insert(0, self)
        try:
            yield self
        finally:
            sys.meta_path.remove(self)
            for name in self._names & sys.modules.keys():
                module = sys.modules.pop(name)
                vars(module).pop(PLUGIN_RULES, None)
                module.__loader__ = module.__spec__ = None
            sys.modules.update(hidden)

    def run(self, path: Path) -> None:
        """Runs a plug-in, unless an earlier one has imported it."""
        spec = self._beside(path.stem) if path.stem.isidentifier() else None
        if spec and spec.origin == str(path) and (path.stem in self._names or path.stem not in sys.modules):
            importlib.import_module(path.stem)
            return
        name = f"mas_plugin_{len(self._names)}"
        self._names.add(name)
        sys.modules[name] = module_from_spec(spec_from_file_location(name, path, loader=self))  # type: ignore[arg-type]
        self._execute(sys.modules[name], path, path.name)

    def _beside(self, name: str) -> ModuleSpec | None:
        if name in OWN_PACKAGES or name in sys.stdlib_module_names:
            return None
        spec = PathFinder.find_spec(name, self._folders)
        # As in Python itself, a bare folder gives way to an installed package.
        installed = PathFinder.find_spec(name) if spec and not spec.origin else None
        return None if installed and installed.origin else spec

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if path is None:
            spec = self._beside(name)
        else:
            spec = PathFinder.find_spec(name, path) if name.rpartition(".")[0] in self._names else None
        if spec and not spec.origin:
            spec.submodule_search_locations = list(spec.submodule_search_locations or ())
            self._names.add(name)
        elif spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = self  # type: ignore[assignment]
            self._names.add(name)
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = Path(str(module.__file__))
        depth = module.__name__.count(".") + 1 + (path.name == "__init__.py")
        self._execute(module, path, "/".join(path.parts[-depth:]))

    def _execute(self, module: ModuleType, path: Path, saved_as: str) -> None:
        # Python's own cache of bytecode misses an edit that keeps a file's size within the same second.
        source = path.read_bytes()
        if self.files.setdefault(saved_as, source) != source:
            raise BadInput(f"two files are called {saved_as}; rename one, since the result folder keeps both")
        self.originals.append(path)
        linecache.checkcache(str(path))
        setattr(module, PLUGIN_RULES, self.rules)
        watch(module, path.parents[saved_as.count("/")], self.data_files)
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
