"""A run's sole use of its folder.

A lock keeps other runs out. It is no help once the folder has been deleted and made again, nor on a file system
without locks, so run.json also names its owner, and a run looks there before each write.
"""

import errno
import fcntl
import json
import os
import secrets
import socket
from pathlib import Path
from typing import Any

import psutil

from mas.errors import BadInput

_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.EINVAL)


class Ownership:
    def __init__(self, folder: Path, earlier: dict[str, Any]) -> None:
        """`earlier` is the run.json that is there, if any. Raises `BadInput` if a live run has the folder."""
        self._folder = folder
        self.owner: dict[str, Any] = {"token": secrets.token_hex(16)}
        """For run.json. Where there are no locks, it names the process too."""
        self._earlier_owner = earlier.get("owner")
        (folder / "checkpoint").mkdir(exist_ok=True)
        self._lock = (folder / "checkpoint" / "lock").open("a")
        if not self._acquire(earlier):
            self.release()
            raise BadInput(f"a live run is using {folder}; wait for it to end, or stop it first")

    def _acquire(self, earlier: dict[str, Any]) -> bool:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            return False
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
            self.owner |= _process(os.getpid())
            # A run on another machine cannot be seen from here. It stops once it finds the new owner.
            owner = earlier.get("owner", {})
            return earlier.get("status") != "running" or not _process(owner.get("pid")).items() <= owner.items()
        return True

    def check(self) -> None:
        """Raises `OSError` unless the folder is still this run's."""
        try:
            text = (self._folder / "run.json").read_bytes()
            owner = json.loads(text).get("owner") if text else None
            is_ours = owner == self.owner or (owner == self._earlier_owner and self._has_its_lock_file())
        except (FileNotFoundError, NotADirectoryError, ValueError, AttributeError):
            is_ours = False
        if not is_ours:
            raise FolderLost("it has been moved, deleted or taken by another run")

    def _has_its_lock_file(self) -> bool:
        """Which tells the folder from a new one, until this run first writes run.json."""
        return os.path.samestat(os.fstat(self._lock.fileno()), Path(self._lock.name).stat())

    def release(self) -> None:
        self._lock.close()


class FolderLost(OSError):
    pass


def _process(pid: int | None) -> dict[str, Any]:
    """With its start, since a number is used again."""
    try:
        process = psutil.Process(pid or 0)
        started = None if process.status() == psutil.STATUS_ZOMBIE else round(process.create_time())
    except psutil.Error:
        started = None
    return {"host": socket.gethostname(), "pid": pid, "started": started}
