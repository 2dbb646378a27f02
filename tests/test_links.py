"""The connections between the actors of one graph."""

import socket
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from mas.cluster.links import PeerLost, SocketLinks
from mas.cluster.pool import WorkerLost, results_of


@pytest.fixture
def pair():
    with closing(SocketLinks("127.0.0.1", b"secret")) as first, closing(SocketLinks("127.0.0.1", b"secret")) as second:
        yield first, second


def join(first, second):
    second.connect(1, [0], {0: first.address})
    first.connect(0, [1], {})


def test_a_silent_caller_and_one_from_another_run_do_not_get_in_the_way(pair):
    first, second = pair
    with socket.create_connection(first.address), closing(SocketLinks("127.0.0.1", b"another")) as stranger:
        stranger.connect(1, [0], {0: first.address})
        with pytest.raises(PeerLost):
            stranger.receive(0)
        join(first, second)
        second.send(0, b"hello")
        assert first.receive(1) == b"hello"


@pytest.mark.parametrize("flag", [socket.MSG_DONTWAIT, 0], ids=["as on Linux", "as on macOS"])
def test_both_ends_can_send_more_than_the_buffers_hold_before_either_reads(pair, flag, monkeypatch):
    monkeypatch.setattr(socket, "MSG_DONTWAIT", flag)
    first, second = pair
    join(first, second)
    large = bytes(range(256)) * 100_000
    first.send(1, large)
    second.send(0, large[::-1])
    assert first.receive(1) == large[::-1]
    assert second.receive(0) == large


CUT = """
import time, pytest
from isolation import isolate, switch_loopback
assert isolate()
from mas.cluster.links import KEEPALIVE, PeerLost, SocketLinks

KEEPALIVE.update(dict.fromkeys(KEEPALIVE, 1))
first, second = SocketLinks("127.0.0.1", b""), SocketLinks("127.0.0.1", b"")
second.connect(1, [0], {0: first.address})
first.connect(0, [1], {})
first.send(1, bytes(30_000_000))
time.sleep(3.5)  # Longer than the probes allow, but a peer that is slow to read is not lost.
assert len(second.receive(0)) == 30_000_000
switch_loopback(False)
first.send(1, b"never acknowledged")
with pytest.raises(PeerLost, match="actor 1"):
    first.receive(1)
"""


def test_a_cut_network_is_noticed_while_data_is_on_its_way_and_a_slow_peer_is_waited_for(no_route_out):
    code = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n{CUT}"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


def test_a_peer_that_ends_during_the_greeting_is_noticed(pair):
    with socket.create_server(("127.0.0.1", 0)) as dying, ThreadPoolExecutor(1) as thread:
        thread.submit(lambda: dying.accept()[0].close())
        with pytest.raises(PeerLost, match="cannot reach actor 0"):
            pair[1].connect(1, [0], {0: dying.getsockname()})


def test_the_coordinator_does_not_wait_for_an_actor_whose_caller_died():
    still_waiting, broken, died = Future(), Future(), Future()
    broken.set_exception(PeerLost("actor 2 hung up"))
    died.set_exception(WorkerLost("actor 2 died"))
    with pytest.raises(WorkerLost, match="actor 2 died"):
        results_of([still_waiting, broken, died])
