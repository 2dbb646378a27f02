"""What an unfinished run has done so far: the results of finished batches, and the state of paused ones.

Each lies in an .npz file that is never changed, and index.json names the files that count. So replacing the index is
the one step that moves the checkpoint on, and until then the last one stands whole.
"""

import hashlib
import json
import os
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np

from mas.engine.block.snapshot import Snapshot
from mas.errors import BadInput
from mas.results.folder import atomic, guarded, sync_folder

FORMAT = 2
HELD_BYTES = 16_000_000
"""Finished batches are written out, without waiting for the disk, once they come to this much."""


class Paused(NamedTuple):
    rows: np.ndarray
    round: int
    state: str | Snapshot
    """The name of its file, if there is a folder."""


class Checkpoint:
    def __init__(
        self, folder: Path | None = None, fingerprint: str = "", guard: Callable[[], None] = lambda: None
    ) -> None:
        """Without a folder it keeps paused batches in memory, which is enough to outlive an actor.

        `fingerprint` is that of the run which it belongs to. `guard` raises if the folder may no longer be written.
        """
        self._folder, self._fingerprint, self._guard = folder, fingerprint, guard
        self.format = FORMAT
        self.paused: dict[int, Paused] = {}
        """By first row."""
        self._finished: list[str] = []
        self._digests: dict[str, str] = {}
        self._unsynced: list[Path] = []
        self._held: list[Snapshot] = []
        self._held_bytes = 0

    def load(self, oldest_format: int = FORMAT) -> None:
        """Raises `BadInput` unless what is on disk is whole, unedited and this run's."""
        assert self._folder
        if not (self._folder / "index.json").exists():
            return
        with self._reading("index.json") as path:
            index = json.loads(path.read_bytes())
            if index["format"] not in range(oldest_format, FORMAT + 1):
                raise ValueError(f"it is in format {index['format']}, where {FORMAT} is expected")
            self.format, self._finished, paused = index["format"], list(index["finished"]), dict(index["paused"])
            if self.format > 1 and index["sha256"] != _signed(index)["sha256"]:
                raise ValueError("it has been damaged or edited")
            if self.format > 1 and index["fingerprint"] != self._fingerprint:
                raise ValueError("it belongs to another run, or run.json has been edited")
        for name in [*self._finished, *paused]:
            with self._reading(name) as path:
                self._digests[name] = _digest(path, verify=True)
                if self.format > 1 and self._digests[name] != index["files"][name]:
                    raise ValueError("it is not the file that was saved")
                if name in paused:
                    rows = self._read(name, "rows")["rows"]
                    self.paused[int(rows[0])] = Paused(rows, int(paused[name]), name)

    @property
    def has_finished(self) -> bool:
        return bool(self._finished or self._held)

    def clear(self) -> None:
        self.paused, self._finished = {}, []
        self.commit()

    def rewrite(self, change: Callable[[np.ndarray, Snapshot, int | None], Snapshot]) -> None:
        """Replaces every batch in one step. `change` gets its rows, its arrays and, if it is paused, its round."""
        finished, self._finished = self._batches_in(self._finished), []
        for rows, results in finished:
            self.finish(rows, change(rows, results, None))
        for paused in list(self.paused.values()):
            self.pause(paused.rows, paused.round, change(paused.rows, self.state_of(paused), paused.round))
        self.commit()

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
        self._guard()
        self._write_held()
        while self._unsynced:
            with self._unsynced[-1].open("r+b") as file:
                os.fsync(file.fileno())
            self._unsynced.pop()
        paused = {str(batch.state): batch.round for batch in self.paused.values()}
        sync_folder(self._folder)
        self._digests = {name: self._digests[name] for name in (*self._finished, *paused)}
        index = {"format": FORMAT, "fingerprint": self._fingerprint, "finished": self._finished, "paused": paused}
        with guarded(self._guard), atomic(self._folder / "index.json") as file:
            file.write(json.dumps(_signed(index | {"files": self._digests})).encode())
        self.format, outdated = FORMAT, [path for path in self._folder.glob("*.npz") if path.name not in self._digests]
        self._guard()
        for path in outdated:
            path.unlink()

    def finished(self) -> Iterator[tuple[np.ndarray, Snapshot]]:
        """The rows and results of the batches on disk, a file at a time."""
        return self._batches_in(self._finished)

    def _batches_in(self, names: list[str]) -> Iterator[tuple[np.ndarray, Snapshot]]:
        for name in names:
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
        self._guard()
        path = self._folder / f"{secrets.token_hex(8)}.npz"
        try:
            np.savez(path, allow_pickle=False, **arrays)
            self._digests[path.name] = _digest(path)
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
        except (OSError, ValueError, LookupError, TypeError, EOFError, RuntimeError, BadZipFile) as error:
            raise BadInput(f"{path} cannot be read: {error}. Delete {self._folder} to run from the start.") from None


def _signed(index: dict[str, Any]) -> dict[str, Any]:
    contents = {key: value for key, value in index.items() if key != "sha256"}
    return contents | {"sha256": hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()}


def _digest(path: Path, verify: bool = False) -> str:
    """Of the CRCs that the archive holds already, which spares reading it again."""
    with ZipFile(path) as archive:
        if verify and (damaged := archive.testzip()):
            raise ValueError(f"its {damaged} is damaged")
        members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(json.dumps(members).encode()).hexdigest()[:32]
