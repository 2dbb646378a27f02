"""A run in progress: its run.json, its checkpoint, and its sole use of the folder."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from mas import __version__
from mas.engine.plan.study import Study
from mas.errors import BadInput
from mas.results import fingerprints
from mas.results import folder as folders
from mas.results.checkpoint import Checkpoint
from mas.results.saved_scenario import save_scenario

if TYPE_CHECKING:
    from mas.results.results import Results


class RunRecord:
    def __init__(self, started: float, claim: Callable[[], Path] | None = None) -> None:
        """`claim` makes the folder. It is called only once the run is sure to start, so a false start leaves none."""
        self.run: dict[str, Any] = {}
        self.folder: Path | None = None
        self.checkpoint = Checkpoint()
        self.has_begun = False
        self._started, self._claim, self._earlier_seconds = started, claim, 0.0
        self._counted: float | None = None
        self._lock: FileLock | None = None

    @property
    def has_folder(self) -> bool:
        """Or will have."""
        return bool(self.folder or self._claim)

    def reopen(self, folder: Path) -> None:
        """Takes over an unfinished run. Raises `BadInput` if it is live, or could not go on to the same numbers."""
        self._take(folder)
        self.run = folders.read_run(folder)
        if (began := self.run["versions"]["mas"]) != __version__:
            raise BadInput(f"the run in {folder} began under mas {began}, and this is {__version__}; install that one")
        fingerprints.check_files(self.run["inputs"]["files"], folder)
        self.checkpoint = Checkpoint(folder / "checkpoint")
        self._earlier_seconds = self.run["seconds"]["total"]
        self.run["resumes"] += 1
        self.run.pop("error", None)

    def _take(self, folder: Path) -> None:
        (folder / "checkpoint").mkdir(exist_ok=True)
        lock = FileLock(folder / "checkpoint" / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise BadInput(f"a live run is using {folder}; wait for it to end, or stop it first") from None
        self.folder, self._lock = folder, lock

    def begin(self, study: Study, **facts: Any) -> None:
        self.run = self.run or _describe(study)
        if self._claim and not self.folder:
            self._take(folder := self._claim())
            self.checkpoint = Checkpoint(folder / "checkpoint")
            save_scenario(folder, study.scenario)
            ours = (folder / "run.json", folder / "checkpoint" / "lock")
            saved = [path for path in sorted(folder.rglob("*")) if path.is_file() and path not in ours]
            files = fingerprints.file_digests([*saved, *filter(Path.is_file, study.scenario._code.originals)], folder)
            self.run["inputs"] = {"files": files, "study": fingerprints.study_digests(study)}
        self.note(status="running", **facts)
        self.has_begun = True

    def start_playing(self) -> None:
        now = time.perf_counter()
        if self._counted is None:
            self.run["seconds"]["startup"] += now - self._started
            self._counted = now

    def count_playing(self) -> None:
        """Counts the time up to now as simulation."""
        now = time.perf_counter()
        self.run["seconds"]["simulate"] += now - (self._counted or now)
        self._counted = now

    def note(self, **changes: Any) -> None:
        self.run.update(changes)
        self.run["seconds"]["total"] = self._earlier_seconds + time.perf_counter() - self._started
        if self.folder:
            folders.write_run(self.folder, self.run)

    def finish(self, results: "Results") -> None:
        """The checkpoint goes only after the tables are whole and run.json says so."""
        self.run, results.folder = results.run, self.folder
        if self.folder:
            folders.write_tables(self.folder, results)
        self.note(status="done", checkpointed=1.0)
        if self.folder:
            shutil.rmtree(self.folder / "checkpoint", ignore_errors=True)

    def abandon(self, error: BaseException) -> None:
        # On a full disk the status stays "running", which is not taken for finished either.
        with suppress(OSError):
            if isinstance(error, KeyboardInterrupt):
                self.note(status="interrupted")
            else:
                self.note(status="failed", error=str(error))

    def close(self) -> None:
        if self._lock:
            self._lock.release()


def _describe(study: Study) -> dict[str, Any]:
    libraries = {name: version(name) for name in ("numba", "numpy", "pandas", "ray")}
    return {
        "format": folders.FORMAT,
        "status": "running",
        "name": study.scenario.name,
        "description": study.scenario.description,
        "headline": study.scenario.measure.headline,
        "versions": {"mas": __version__, "python": python_version(), **libraries},
        "placement": None,
        "actors": [],
        "agents": max(point_set.agents for point_set in study.point_sets),
        "edges": max(point_set.edges for point_set in study.point_sets),
        "agent_updates": study.updates,
        "notes": study.notes,
        "seconds": dict.fromkeys(("startup", "simulate", "checkpoints", "total"), 0.0),
        "checkpointed": 0.0,
        "recoveries": [],
        "resumes": 0,
    }
