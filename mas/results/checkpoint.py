"""What an unfinished run has done so far: the results of finished batches, and the state of paused ones.

Each lies in an .npz file that is never changed, and index.json names the files that count. So replacing the index is
the one step that moves the checkpoint on, and until then the last one stands whole.
"""

import json
import os
import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from mas.engine.block.snapshot import Snapshot
from mas.errors import BadInput
from mas.results.folder import atomic, sync_folder

FORMAT = 1
HELD_BYTES = 16_000_000
"""Finished batches are written out, without waiting for the disk, once they come to this much."""


class Paused(NamedTuple):
    rows: np.ndarray
    round: int
    state: str | Snapshot
    """The name of its file, if there is a folder."""


class Checkpoint:
    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder it keeps paused batches in memory, which is enough to outlive an actor."""
        self._folder = folder
        self.paused: dict[int, Paused] = {}
        """By first row."""
        self._finished: list[str] = []
        self._unsynced: list[Path] = []
        self._held: list[Snapshot] = []
        self._held_bytes = 0
        if folder and (folder / "index.json").exists():
            with self._reading("index.json") as path:
                index = json.loads(path.read_bytes())
                if index["format"] != FORMAT:
                    raise ValueError(f"it is in format {index['format']}, and this version of mas reads {FORMAT}")
                self._finished = list(index["finished"])
                for name, round_ in dict(index["paused"]).items():
                    rows = self._read(name, "rows")["rows"]
                    self.paused[int(rows[0])] = Paused(rows, int(round_), name)

    def finish(self, rows: np.ndarray, results: Snapshot) -> None:
        self.paused.pop(int(rows[0]), None)
        if self._folder:
            self._held.append(results | {"rows": rows})
            self._held_bytes += sum(array.nbytes + 1000 for array in results.values())
            if self._held_bytes > HELD_BYTES:
                self._write_held()

    def pause(self, rows: np.ndarray, round_: int, state: Snapshot) -> None:
        self.paused[int(rows[0])] = Paused(rows, round_, self._write(state | {"rows": rows}) if self._folder else state)

    def commit(self) -> None:
        if not self._folder:
            return
        self._write_held()
        while self._unsynced:
            with self._unsynced[-1].open("r+b") as file:
                os.fsync(file.fileno())
            self._unsynced.pop()
        paused = {str(batch.state): batch.round for batch in self.paused.values()}
        sync_folder(self._folder)
        with atomic(self._folder / "index.json") as index:
            index.write(json.dumps({"format": FORMAT, "finished": self._finished, "paused": paused}).encode())
        for name in {path.name for path in self._folder.glob("*.npz")} - {*self._finished, *paused}:
            (self._folder / name).unlink()

    def finished(self) -> Iterator[tuple[np.ndarray, Snapshot]]:
        """The rows and results of the batches on disk, a file at a time."""
        for name in self._finished:
            batches: dict[str, Snapshot] = defaultdict(dict)
            for key, array in self._read(name).items():
                number, _, own_key = key.partition("/")
                batches[number][own_key] = array
            yield from ((arrays.pop("rows"), arrays) for arrays in batches.values())

    def state_of(self, paused: Paused) -> Snapshot:
        arrays = self._read(paused.state) if isinstance(paused.state, str) else paused.state
        return {name: array for name, array in arrays.items() if name != "rows"}

    def _write_held(self) -> None:
        if self._held:
            arrays = {f"{at}/{name}": array for at, batch in enumerate(self._held) for name, array in batch.items()}
            name = self._write(arrays)
            # In this order, an interruption here can cost these batches but cannot book them twice.
            self._held, self._held_bytes = [], 0
            self._finished.append(name)

    def _write(self, arrays: dict[str, Any]) -> str:
        assert self._folder
        path = self._folder / f"{secrets.token_hex(8)}.npz"
        try:
            np.savez(path, allow_pickle=False, **arrays)
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        self._unsynced.append(path)
        return path.name

    def _read(self, name: str, *keys: str) -> Snapshot:
        with self._reading(name) as path, np.load(path, allow_pickle=False) as arrays:
            return {key: arrays[key] for key in keys or arrays}

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        assert self._folder
        path = self._folder / Path(name).name
        try:
            yield path
        except BadInput:
            raise
        except (OSError, ValueError, LookupError, TypeError, EOFError, BadZipFile) as error:
            raise BadInput(f"{path} cannot be read: {error}. Delete {self._folder} to run from the start.") from None
