"""Starting and stopping Ray."""

import logging
import os
import secrets
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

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
def bare_nodes() -> Iterator[None]:
    """Nodes that start meanwhile get no dashboard, autoscaler or log monitor.

    Even with the dashboard and usage statistics both off, Ray starts the dashboard's process, and that asks the
    metadata services of three clouds where it runs. No option prevents it.
    """
    from unittest.mock import patch

    from ray._private.node import Node

    with patch.multiple(Node, **dict.fromkeys(_SPARE_PROCESSES, lambda *_, **__: None)):  # type: ignore[call-overload]
        yield


@contextmanager
def _own_token() -> Iterator[None]:
    """A token for this cluster alone. Ray would otherwise write one into the home folder, and say so."""
    from ray._raylet import AuthenticationTokenLoader

    if "RAY_AUTH_TOKEN" in os.environ:
        yield
        return
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    AuthenticationTokenLoader.instance().reset_cache()
    try:
        yield
    finally:
        os.environ.pop("RAY_AUTH_TOKEN", None)
        AuthenticationTokenLoader.instance().reset_cache()


def _init(address: str, **options: Any) -> None:
    import ray

    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        with warnings.catch_warnings(action="ignore"):
            ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **options)
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)


@contextmanager
def ray_session(address: str | None) -> Iterator[None]:
    """Uses the caller's Ray if there is one. Otherwise joins `address`, or embeds a cluster for the duration."""
    if ray_is_running():
        yield
        return
    keep_ray_private()
    import ray

    with ExitStack() as stack:
        if address is None:
            stack.enter_context(_own_token())
        stack.callback(ray.shutdown)
        with bare_nodes():
            # A bare init would join whichever cluster was last started on this machine.
            _init(address or "local", include_dashboard=False)
        yield
