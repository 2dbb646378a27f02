"""The Ray that a run starts for itself."""

import os
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from faults import Run
from helpers import assert_same, local, triangle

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


def test_a_callers_own_ray_is_used_and_left_running(cluster):
    import ray

    results = mas.simulate(triangle(), placement="trials", actors=1)
    assert results.run["actors"][0]["node"] == ray.get_runtime_context().get_node_id()
    assert ray.get(ray.put(7)) == 7
    assert_same(results, local(triangle()))
