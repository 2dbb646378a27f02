"""The Ray that a run starts for itself."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from faults import Run
from helpers import triangle

import mas
from mas.results.folder import read_run

pytestmark = pytest.mark.usefixtures("no_route_out")

LONG = ("ipd_triangle", "--placement=trials", "--actors=1", "--set=rounds=1000000000", "--checkpoint-every=1000")


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def playing(folder, *arguments, environment=None):
    """The run, its run.json and all its processes, once it has its actors."""
    run = Run(folder, *arguments, "--out", folder, environment=environment)
    state = run.until(lambda state: state["actors"])
    processes = psutil.Process(run.process.pid).children(recursive=True)
    assert {actor["pid"] for actor in state["actors"]} < {process.pid for process in processes}
    return run, state, processes


def assert_all_end(processes):
    deadline = time.monotonic() + 30
    while (left := list(filter(is_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not left


def test_a_first_run_is_private_silent_and_leaves_nothing(tmp_path):
    (home := tmp_path / "home").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as other_cluster:
        fresh = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        fresh |= {"HOME": str(home), "RAY_ADDRESS": f"127.0.0.1:{other_cluster.getsockname()[1]}"}
        run, state, processes = playing(tmp_path / "out", "ipd_triangle", "--set=trials=50", environment=fresh)
        links = [
            link for process in (psutil.Process(run.process.pid), *processes) for link in process.net_connections()
        ]
        scripts = {Path(word).name for process in processes for word in process.cmdline()}
        assert run.end() == (0, "")
        other_cluster.setblocking(False)
        with pytest.raises(BlockingIOError):
            other_cluster.accept()
    hosts = {end.ip.removeprefix("::ffff:") for link in links for end in (link.laddr, link.raddr) if end}
    assert hosts == {"127.0.0.1"}
    assert "dashboard.py" not in scripts, "it asks cloud metadata services where it runs"
    assert len({actor["pid"] for actor in state["actors"]}) == 3
    assert not (home / ".ray").exists()
    assert_all_end(processes)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_to_the_whole_job_saves_it_and_ends_ray(tmp_path, number):
    run, _, processes = playing(tmp_path / "out", *LONG)
    os.killpg(run.process.pid, number)
    command = f"python -m mas.run --resume {run.folder}"
    assert run.end() == (130, f"Interrupted. To go on from the last checkpoint: {command}\n")
    state = read_run(run.folder)
    assert state["status"] == "interrupted"
    assert state["checkpointed"] > 0
    assert_all_end(processes)


def test_ray_ends_when_the_coordinator_is_killed_and_until_then_the_folder_is_its_own(tmp_path):
    run, _, processes = playing(tmp_path / "out", *LONG)
    try:
        with pytest.raises(mas.BadInput, match="a live run is using"):
            mas.resume(run.folder)
    finally:
        run.process.kill()
    assert_all_end(processes)
    run.end()


def test_retries_are_bounded_and_ray_ends_after_the_failure(tmp_path):
    run, state, processes = playing(tmp_path / "out", *LONG)
    for _ in range(4):
        os.kill(state["actors"][0]["pid"], signal.SIGKILL)
        state = run.until(lambda now, dead=state["actors"]: now["actors"] != dead)
    os.kill(state["actors"][0]["pid"], signal.SIGKILL)
    status, errors = run.end()
    assert status == 1
    assert errors.count("Going on from the start") == 4
    assert "Gave up after 5 losses" in errors
    assert_all_end(processes)


def test_a_second_sigterm_ends_a_run_whose_actor_is_stopped(tmp_path):
    run, state, processes = playing(tmp_path / "out", *LONG)
    os.kill(state["actors"][0]["pid"], signal.SIGSTOP)
    for _ in range(2):
        run.process.terminate()
        time.sleep(0.2)
    assert run.end()[0] == 130
    assert read_run(run.folder)["status"] == "interrupted"
    assert_all_end(processes)


def script(source, **environment):
    """The exit status and all output of a program of its own, so that it starts with no Ray."""
    words, environment = [sys.executable, "-c", source], os.environ | environment
    ended = subprocess.run(words, env=environment, capture_output=True, text=True, timeout=120)
    return ended.returncode, ended.stdout + ended.stderr


STUCK_IN_COMPILED_CODE = """
import ctypes, os, signal, threading
from mas.cluster import interrupts

interrupts.GRACE_SECONDS = 0.1
with interrupts.Interrupts():
    for delay in (0.2, 0.4):
        threading.Timer(delay, os.kill, [os.getpid(), signal.SIGTERM]).start()
    libc, mutex = ctypes.CDLL(None), ctypes.create_string_buffer(128)
    for _ in range(2):
        libc.pthread_mutex_lock(mutex)
"""


def test_a_second_sigterm_ends_a_run_that_never_returns_to_python():
    assert script(STUCK_IN_COMPILED_CODE) == (130, "")


TWO_THREADS = """
import os, threading, psutil, mas

before, results = dict(os.environ), {}
first_plays, second_plays = threading.Event(), threading.Event()

def run(name, progress):
    scenario = mas.load("ipd_triangle", {"rounds": 200, "trials": 2, "measure": {"last": 0.5}})
    results[name] = mas.simulate(scenario, placement="trials", actors=1, progress=progress, checkpoint_every=1e-5)

def outlast_the_first(_):
    if not second_plays.is_set():
        assert not os.environ.items() ^ before.items(), os.environ.items() ^ before.items()
        (raylet,) = (child for child in psutil.Process().children() if child.name() == "raylet")
        assert raylet.environ()["RAY_AUTH_MODE"] == "token" and len(raylet.environ()["RAY_AUTH_TOKEN"]) == 64
        assert any(os.scandir(os.environ["TMPDIR"]))
        second_plays.set()
        first.join()

first = threading.Thread(target=run, args=["first", lambda _: (first_plays.set(), second_plays.wait())], daemon=True)
first.start()
first_plays.wait(60)
run("second", outlast_the_first)
assert results["first"].trials.equals(results["second"].trials)
assert results["first"].run["actors"][0]["node"] == results["second"].run["actors"][0]["node"]
assert dict(os.environ) == before and not psutil.Process().children()
"""


def test_threads_share_one_ray_with_a_token_under_a_long_tmpdir_and_leave_the_environment_as_it_was(tmp_path):
    (scratch := tmp_path / ("a job's scratch é" * 6)).mkdir()
    callers = {"RAY_AUTH_MODE": "disabled", "RAY_AUTH_TOKEN": "", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}
    assert script(TWO_THREADS, TMPDIR=str(scratch), **callers) == (0, "")
    assert not list(scratch.iterdir())


OTHER_VERSIONS = """
import psutil, pytest, ray, mas
from ray._private import services
from ray._private.node import Node
from mas.cluster import ray_internals
from mas.cluster.session import ray_session

def start_a_dashboard(node):
    services.start_ray_process(["true"], "dashboard", fate_share=False)

for change, cause in [
    (lambda patch: patch.delattr(Node, "start_api_server"), "start_api_server"),
    (lambda patch: patch.delattr(services, "start_ray_process"), "start_ray_process"),
    (lambda patch: patch.setattr(Node, "start_ray_processes", start_a_dashboard), "its dashboard"),
    (lambda patch: patch.setitem(ray_internals._PRIVATE, "RAY_AUTH_MODE", "disabled"), "without a token"),
]:
    with pytest.MonkeyPatch.context() as patch, pytest.raises(mas.RunFailed, match=f"started privately.*{cause}"):
        change(patch)
        with ray_session(None):
            pass
    assert not psutil.Process().children()

with ray_session(None):
    ray.shutdown()
    with pytest.raises(ray.exceptions.RaySystemError):
        ray.put("a call that would start a stock Ray")
assert not psutil.Process().children()
"""


def test_no_stock_ray_starts_if_our_changes_do_not_apply_or_ours_is_shut_down():
    assert script(OTHER_VERSIONS) == (0, "")


def test_an_address_is_refused_while_another_run_is_on_the_embedded_ray(cluster):
    with pytest.raises(mas.BadInput, match="on an embedded Ray"):
        mas.simulate(triangle(), placement="trials", address="auto")
