"""Tables from an earlier run's folder."""

import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import ModelWrapValidatorHandler

from mas.errors import BadInput
from mas.rules.base import Section, plain
from mas.rules.files import FilePath
from mas.rules.games import Game
from mas.rules.parameters import Limits
from mas.rules.tables import Setting

TABLES = "tables.npz"

Index = Annotated[int, Limits(at_least=0)]


def layout_of(game: Game) -> str:
    """What the rows and columns of a table stand for. Equal shapes are not enough: a field can be 5×4 or 4×5."""
    return game.layout() if hasattr(game, "layout") else f"the actions {', '.join(game.action_names())}"


def _refusal(problem: str) -> BadInput:
    return BadInput(problem, ["start_from"])


class Saved(Section):
    """One agent of an earlier run on a pair. A bare path stands for {folder: path}."""

    folder: FilePath
    """The result folder."""
    point: Index = 0
    trial: Index = 0
    node: Annotated[int, Limits(at_least=0, at_most=1)] | None = None
    """Whose tables. By default those of the node that this agent is."""

    @classmethod
    def read(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        return super().read(data if isinstance(data, dict | Saved) else {"folder": data}, handler)

    def node_for(self, setting: Setting) -> int:
        return setting.player if self.node is None else self.node

    def table(self, name: str, shape: tuple[int, int], setting: Setting) -> np.ndarray:
        """Raises `BadInput` unless it is there and fits."""
        values, layout = self._arrays(self.node_for(setting), name, "layout")
        if str(layout) != layout_of(setting.game):
            raise _refusal(f"holds tables for {layout}, which do not fit {layout_of(setting.game)}")
        if values.shape != shape:
            raise _refusal(f"holds a table {name} of shape {values.shape}, but this learner's is {shape}")
        if values.dtype.kind not in "fiu" or not np.isfinite(values).all():
            raise _refusal(f"holds a table {name} with entries that are not finite numbers")
        return values

    def _arrays(self, node: int, *names: str) -> list[np.ndarray]:
        path, prefix = self.folder / TABLES, f"{self.point}/{self.trial}/{node}/"
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
                held = [key.removeprefix(prefix) for key in arrays if key.startswith(prefix)]
                found = [np.asarray(arrays[prefix + name]) for name in names if name in held]
        except (OSError, ValueError, MemoryError, zipfile.BadZipFile) as error:
            reason = getattr(error, "strerror", None) or error
            raise _refusal(f"needs the folder of a finished run on a pair, but cannot read {path}: {reason}") from None
        if not held:
            problem = f"finds no trial {self.trial} of point {self.point} in {path}"
            raise _refusal(f"{problem}; a run saves only the trials in its record.trials")
        if missing := next((name for name in names if name not in held), None):
            raise _refusal(f"finds no table {missing} for node {node} in {path}, only {', '.join(held)}")
        return found


def with_folders(path: str, data: Any, name_of: Callable[[Path], Path]) -> Any:
    """The plain data at a dotted path, with each `start_from` in it as `name_of` its full path."""
    if isinstance(data, dict):
        return {key: with_folders(f"{path}.{key}", item, name_of) for key, item in data.items()}
    is_folder = plain(path).removesuffix(".folder").endswith(".start_from") and data is not None
    return str(name_of(Saved(folder=data).folder)) if is_folder else data
