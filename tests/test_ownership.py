"""A run writes only into the folder that it claimed."""

import errno
import fcntl
import json
import os
import shutil
import stat

import pytest
from helpers import assert_same, local
from stopping import OFTEN, contents, interrupted, short
from tiny import uncompiled  # noqa: F401

import mas
from mas.results.folder import read_run

pytestmark = pytest.mark.usefixtures("uncompiled")


def once(action, at=0.3):
    waiting = [action]
    return lambda done: waiting.pop()() if waiting and done >= at else None


@pytest.fixture
def plain_file_system(monkeypatch):
    """As some network file systems are: no locks, and no fsync of a folder."""

    def no_lock(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(fcntl, "flock", no_lock)
    monkeypatch.setattr(os, "fsync", fsync)


@pytest.mark.parametrize("at", [0.3, 1.0], ids=["before a checkpoint", "before the tables"])
@pytest.mark.parametrize("is_finished", [True, False])
def test_a_run_whose_folder_was_deleted_spares_the_next_run_there(tmp_path, at, is_finished):
    folder, second = tmp_path / "out", {}

    def replace():
        shutil.rmtree(folder)
        if is_finished:
            mas.simulate(short(seed=2), "local", out=folder, report=False)
        else:
            shutil.move(tmp_path / "paused", folder)
        second.update(contents(folder))

    interrupted(short(seed=2), tmp_path / "paused")
    with pytest.raises(mas.RunFailed, match="deleted or taken by another run") as failure:
        mas.simulate(short(), "local", out=folder, progress=once(replace, at - 1e-9), **OFTEN)
    assert contents(folder) == second and not hasattr(failure.value, "__notes__")


@pytest.mark.parametrize("has_locks", [True, False])
def test_a_live_run_is_not_resumed(tmp_path, request, has_locks):
    if not has_locks:
        request.getfixturevalue("plain_file_system")

    def resume():
        with pytest.raises(mas.BadInput, match="a live run is using"):
            mas.resume(tmp_path)

    assert_same(mas.simulate(short(), "local", out=tmp_path, progress=once(resume), **OFTEN), local(short()))


@pytest.mark.usefixtures("plain_file_system")
def test_without_locks_a_run_that_was_killed_resumes(tmp_path):
    run = read_run(interrupted(short(), tmp_path))
    run["owner"]["started"] -= 100  # An earlier process with this one's number.
    (tmp_path / "run.json").write_text(json.dumps(run | {"status": "running"}))
    assert_same(mas.resume(tmp_path, report=False), local(short()))


@pytest.mark.usefixtures("plain_file_system")
def test_without_locks_a_run_gives_way_to_a_resume_on_another_machine(tmp_path, monkeypatch):
    def resume_elsewhere():
        monkeypatch.setattr("socket.gethostname", lambda: "elsewhere")
        mas.resume(tmp_path, report=False)

    with pytest.raises(mas.RunFailed, match="taken by another run"):
        mas.simulate(short(), "local", out=tmp_path, progress=once(resume_elsewhere), **OFTEN)
    assert_same(mas.read_results(tmp_path), local(short()))
