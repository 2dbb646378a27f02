"""Starting and stopping Ray."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Ray reads these once, when it is imported.
_ALWAYS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


def keep_ray_private(embedded: bool = True) -> None:
    """Call before `import ray`: no usage statistics, and an embedded cluster on loopback only."""
    os.environ.update(_ALWAYS | (_LOOPBACK if embedded else {}))


def ray_is_running() -> bool:
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


@contextmanager
def ray_session(address: str | None) -> Iterator[None]:
    """Uses the caller's Ray if there is one. Otherwise joins `address`, or embeds a cluster for the duration."""
    if ray_is_running():
        yield
        return
    keep_ray_private(embedded=address is None)
    import ray

    try:
        with warnings.catch_warnings(action="ignore"):
            # A bare init would join whichever cluster was last started on this machine.
            ray.init(address or "local", include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
        yield
    finally:
        ray.shutdown()
