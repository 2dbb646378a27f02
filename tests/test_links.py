"""The connections between the actors of one graph."""

import socket
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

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


def test_both_ends_can_send_more_than_the_buffers_hold_before_either_reads(pair):
    first, second = pair
    join(first, second)
    large = bytes(range(256)) * 100_000
    first.send(1, large)
    second.send(0, large[::-1])
    assert first.receive(1) == large[::-1]
    assert second.receive(0) == large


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
