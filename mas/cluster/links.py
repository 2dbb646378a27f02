"""Direct connections between the actors that share a graph.

A round's exchange is a few hundred bytes, tens of thousands of times a second, and under async its pattern depends on
the data. Ray's calls are too slow for that and its Compiled Graphs too rigid, so Ray only introduces the actors to
each other. A port is open just until the expected peers have proved that they know the run's secret. Messages are raw
bytes, never pickles.
"""

import socket
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from typing import Any

Address = tuple[str, int]

SMALL_MESSAGE = 16_000
"""Bytes. A few of these always fit the socket's buffer, so sending one cannot wait on a peer that is sending too."""


class PeerLost(ConnectionError):
    """Another actor closed its end: it died, or failed and will say why."""


class SocketLinks:
    def __init__(self, host: str, secret: bytes) -> None:
        self._secret = secret
        self._listener = Listener((host, 0), "AF_INET", backlog=1024, authkey=secret)
        self._connections: dict[int, Connection] = {}
        self._sender = ThreadPoolExecutor(1024)
        self._sending: dict[int, Future[None]] = {}
        self.address: Address = self._listener.address

    def connect(self, index: int, peers: Iterable[int], addresses: Mapping[int, Address]) -> None:
        """Calls the peers numbered below `index`, and answers the others."""
        peers = sorted(peers)
        for peer in peers:
            if peer < index:
                self._connections[peer] = _without_delay(Client(addresses[peer], authkey=self._secret))
                self._connections[peer].send_bytes(index.to_bytes(4))
        while len(self._connections) < len(peers):
            with suppress(AuthenticationError, EOFError, ConnectionError):
                connection = _without_delay(self._listener.accept())
                self._connections[int.from_bytes(connection.recv_bytes(4))] = connection
        self._listener.close()

    def send(self, peer: int, message: Any) -> None:
        try:
            if peer in self._sending:
                self._sending.pop(peer).result()
            if len(message) <= SMALL_MESSAGE:
                self._connections[peer].send_bytes(message)
            else:
                self._sending[peer] = self._sender.submit(self._connections[peer].send_bytes, message)
        except OSError as error:
            raise PeerLost(f"lost the link to actor {peer}") from error

    def receive(self, peer: int) -> bytes:
        try:
            return self._connections[peer].recv_bytes()
        except (EOFError, OSError) as error:
            raise PeerLost(f"lost the link to actor {peer}") from error

    def close(self) -> None:
        self._sender.shutdown(wait=False)
        self._listener.close()
        for connection in self._connections.values():
            connection.close()


def _without_delay(connection: Any) -> Any:
    with socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as duplicate:
        duplicate.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection
