"""Starting, joining and stopping Ray."""

import logging
import os
import secrets
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

from mas.cluster.interrupts import Interrupts
from mas.cluster.undertaker import Undertaker
from mas.errors import BadInput, RunFailed

# Ray reads these once, when it is imported. The last keeps it from looking up this machine's address by way of a public
# DNS server: an embedded cluster then stays on loopback, and on a real one the coordinator takes its node's address.
_PRIVATE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
_SPARE_PROCESSES = ("start_api_server", "start_monitor", "start_log_monitor")


def keep_ray_private() -> None:
    """Call before `import ray`: no usage statistics, and an embedded cluster on loopback only."""
    os.environ.update(_PRIVATE)
    if "ray" in sys.modules:
        constants: Any = sys.modules["ray"]._private.ray_constants
        constants.ENABLE_RAY_CLUSTER = constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False


def ray_is_running() -> bool:
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


@contextmanager
def ray_session(address: str | None) -> Iterator[None]:
    """Uses the caller's Ray if there is one. Otherwise joins `address`, or embeds a cluster for the duration."""
    if ray_is_running():
        if address not in (None, "auto", joined := sys.modules["ray"].get_runtime_context().gcs_address):
            raise BadInput(f"this process is on the Ray at {joined} already; leave out the address, or ray.shutdown()")
        yield
        return
    keep_ray_private()
    with _embedded() if address is None else _joined(address):
        yield


@contextmanager
def bare_nodes() -> Iterator[None]:
    """Nodes that start meanwhile get no dashboard, autoscaler or log monitor.

    Even with the dashboard and usage statistics both off, Ray starts the dashboard's process, and that asks the
    metadata services of three clouds where it runs. No option prevents it.
    """
    from ray._private.node import Node

    with patch.multiple(Node, **dict.fromkeys(_SPARE_PROCESSES, lambda *_, **__: None)):  # type: ignore[call-overload]
        yield


@contextmanager
def _prompt_start() -> Iterator[None]:
    """Ray looks only once a second whether its node is up."""
    from ray._private.node import Node

    start = Node.start_ray_processes

    def start_and_watch(node: Any) -> None:
        start(node)
        deadline = time.monotonic() + 10
        while not node.get_gcs_client().get_all_node_info() and time.monotonic() < deadline:
            time.sleep(0.02)

    with patch.object(Node, "start_ray_processes", start_and_watch):
        yield


@contextmanager
def _joined(address: str) -> Iterator[None]:
    from mas.cluster.joining import knock

    found = knock(address)
    import ray

    try:
        _init(found)
        yield
    finally:
        ray.shutdown()


@contextmanager
def _embedded() -> Iterator[None]:
    import ray
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

    with ExitStack() as stack:
        if "RAY_AUTH_TOKEN" not in os.environ:
            # Ray would otherwise write a token into the home folder, and say so.
            os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
            AuthenticationTokenLoader.instance().reset_cache()
            stack.callback(AuthenticationTokenLoader.instance().reset_cache)
            stack.callback(os.environ.pop, "RAY_AUTH_TOKEN", None)
        stack.callback(ray.shutdown)
        with bare_nodes(), _prompt_start(), _signals_held():
            # A bare init would join whichever cluster was last started on this machine. And Ray would give the actors
            # so low a priority that any other busy program took their cores.
            _init("local", include_dashboard=False, _system_config={"worker_niceness": 0})
            node: Any = ray._private.worker._global_node
            node.kill_all_processes = Undertaker(node).end_all
        yield


@contextmanager
def _signals_held() -> Iterator[None]:
    """Ctrl-C waits, since it would strand a half-started Ray.

    Processes that start meanwhile ignore SIGTERM for good, so that one sent to the whole job leaves them there for the
    last checkpoint.
    """
    with Interrupts() as interrupts:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    interrupts.check()


def _init(address: str, **options: Any) -> None:
    import ray

    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        raise RunFailed(f"Ray did not start: {error}") from error
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)
