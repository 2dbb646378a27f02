"""Direct connections between the actors that share a graph.

A round's exchange is a few hundred bytes, tens of thousands of times a second, and under async its pattern depends on
the data. Ray's calls are too slow for that and its Compiled Graphs too rigid, so Ray only introduces the actors to
each other. A port is open just until the expected peers have proved that they know the run's secret. Messages are raw
bytes, never pickles.
"""

import hmac
import secrets
import socket
import struct
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from io import BufferedReader
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

Address = tuple[str, int]

GREETING_SECONDS = 20.0
CALLER_SECONDS = 600.0
"""A peer calls only once it has been sent its part of the graph. The coordinator notices a dead one much sooner."""
KEEPALIVE = {"TCP_KEEPIDLE": 10, "TCP_KEEPALIVE": 10, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 4}
"""The peer's kernel answers these probes, so they tell a broken network from a slow step. None is sent while data is
unacknowledged, so each link has a second connection that stays idle."""


class PeerLost(ConnectionError):
    """Another actor closed its end: it died, or failed and will say why."""


class SocketLinks:
    def __init__(self, host: str, secret: bytes) -> None:
        self._secret = secret
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._listener = socket.create_server((host, 0), family=family, backlog=1024)
        self._callers: SimpleQueue[tuple[Any, ...]] = SimpleQueue()
        self._sockets: dict[int, socket.socket] = {}
        self._idle: dict[int, socket.socket] = {}
        self._readers: dict[int, BufferedReader] = {}
        self._sender = ThreadPoolExecutor(1024)
        self._sending: dict[int, Future[None]] = {}
        self.address: Address = self._listener.getsockname()[:2]
        Thread(target=self._answer, daemon=True).start()

    def _proof(self, challenge: bytes, name: bytes) -> bytes:
        return name + hmac.digest(self._secret, challenge + name, "sha256")

    def _answer(self) -> None:
        """Each caller gets a thread, so that one who says nothing keeps nobody waiting."""
        with suppress(OSError):
            while True:
                with suppress(ConnectionError):
                    Thread(target=self._greet, args=[self._listener.accept()[0]], daemon=True).start()

    def _greet(self, caller: socket.socket) -> None:
        challenge = secrets.token_bytes(32)
        with suppress(OSError):
            caller.settimeout(GREETING_SECONDS)
            caller.sendall(challenge)
            reply = _exactly(caller, 37)
            if hmac.compare_digest(reply, self._proof(challenge, reply[:5])):
                self._callers.put((*struct.unpack("!?I", reply[:5]), caller))
                return
        caller.close()

    def connect(self, index: int, peers: Iterable[int], addresses: Mapping[int, Address]) -> None:
        """Calls the peers numbered below `index`, and waits for the others to call."""
        peers = sorted(peers)
        for is_idle, peer in ((is_idle, peer) for peer in peers if peer < index for is_idle in (False, True)):
            try:
                link = socket.create_connection(addresses[peer], GREETING_SECONDS)
                link.sendall(self._proof(_exactly(link, 32), struct.pack("!?I", is_idle, index)))
            except OSError as error:
                host, port = addresses[peer]
                raise PeerLost(f"actor {index} cannot reach actor {peer} at {host}:{port} ({error})") from error
            self._keep(is_idle, peer, link)
        try:
            while missing := set(peers) - (self._sockets.keys() & self._idle.keys()):
                self._keep(*self._callers.get(timeout=CALLER_SECONDS))
        except Empty:
            raise PeerLost(f"actor {min(missing)} never called actor {index}") from None
        _shut(self._listener)
        self._listener.close()
        Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        """Until the sockets are closed, wakes whoever waits for a peer that the probes no longer reach."""
        with suppress(OSError):
            while self._idle:
                time.sleep(1)
                for peer, idle in self._idle.items():
                    if idle.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                        _shut(self._sockets[peer])

    def _keep(self, is_idle: bool, peer: int, link: socket.socket) -> None:
        link.settimeout(None)
        link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name in KEEPALIVE.keys() & vars(socket).keys():
            link.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), KEEPALIVE[name])
        if is_idle:
            self._idle[peer] = link
            return
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # On macOS, MSG_DONTWAIT does not keep a blocking socket from waiting. This does, after 5 ms.
        link.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", 0, 5000))
        # Through the descriptor, since a socket's own file object reads by way of Python code.
        self._sockets[peer], self._readers[peer] = link, open(link.fileno(), "rb", closefd=False)  # noqa: SIM115

    def send(self, peer: int, message: Any) -> None:
        framed = len(message).to_bytes(8) + message
        try:
            if peer in self._sending:
                self._sending.pop(peer).result()
            try:
                sent = self._sockets[peer].send(framed, socket.MSG_DONTWAIT)
            except BlockingIOError:
                sent = 0
            # Waiting here for room in the buffer could wait for ever, on a peer that is sending too.
            if sent < len(framed):
                self._sending[peer] = self._sender.submit(_send_all, self._sockets[peer], memoryview(framed)[sent:])
        except OSError as error:
            raise PeerLost(f"the link to actor {peer} broke") from error

    def receive(self, peer: int) -> bytes:
        read = self._readers[peer].read
        try:
            size = int.from_bytes(header := read(8))
            if len(header) == 8 and len(message := read(size)) == size:
                return message
        except OSError as error:
            raise PeerLost(f"the link to actor {peer} broke") from error
        raise PeerLost(f"actor {peer} hung up, or the network to it broke")

    def close(self) -> None:
        self._sender.shutdown(wait=False)
        for link in (self._listener, *self._sockets.values(), *self._idle.values()):
            _shut(link)
            link.close()


def _send_all(link: socket.socket, rest: memoryview) -> None:
    while rest:
        with suppress(BlockingIOError):
            rest = rest[link.send(rest) :]


def _exactly(link: socket.socket, size: int) -> bytes:
    received = b""
    while len(received) < size:
        if not (more := link.recv(size - len(received))):
            raise ConnectionError("it hung up")
        received += more
    return received


def _shut(link: socket.socket) -> None:
    """Closing alone would not wake a thread that waits on it."""
    with suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)
