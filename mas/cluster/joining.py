"""Finding out whether a cluster can be joined, before trying.

Ray retries a bad address for many minutes, and cannot be interrupted. So a short-lived process asks first.
"""

import re
import socket
import subprocess
import sys

from mas.errors import BadInput, RunFailed

PATIENCE_SECONDS = 20.0
_WHICH_ADDRESS = "Give the HOST:PORT that `ray start --head` printed (by default port 6379), and run on a node of it."


def check_address(address: str) -> None:
    if "://" in address:
        raise BadInput(
            f"--address cannot be {address}: the coordinator has to run on one of the cluster's nodes. Run it there "
            "with --address HOST:PORT, or send it with `ray job submit -- python -m mas.run SCENARIO --address auto`."
        )
    match = re.fullmatch(r"(?:\w[\w.-]*|\[[\w:.%]+\]):(\d{1,5})", address)
    if address != "auto" and not (match and 0 < int(match[1]) < 2**16):
        raise BadInput(f'--address must be HOST:PORT or auto, but is "{address}"')


def knock(address: str) -> str:
    """The address as Ray spells it. Raises `RunFailed`, with what to do, if the cluster would not let us in."""
    code = f"import sys; sys.path[:] = {sys.path!r}; from {__name__} import _ask; _ask(sys.argv[1])"
    try:
        asked = subprocess.run(
            [sys.executable, "-c", code, address], capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise RunFailed(f"No Ray answered at {address} within {PATIENCE_SECONDS:.0f} s. {_WHICH_ADDRESS}") from None
    if verdict := re.search(r"^(open|shut): (.*)", asked.stdout, re.MULTILINE):
        if verdict[1] == "open":
            return verdict[2]
        raise RunFailed(verdict[2])
    reason = asked.stderr.strip().rpartition("\n")[2]
    raise RunFailed(f"Cannot join the Ray at {address} ({reason}). {_WHICH_ADDRESS}")


def _ask(address: str) -> None:
    try:
        print(f"open: {_reach(address)}", flush=True)
    except RunFailed as error:
        print(f"shut: {error}", flush=True)


def _reach(address: str) -> str:
    from ray._private import services
    from ray._private.authentication.authentication_token_setup import ensure_token_if_auth_enabled
    from ray._raylet import GcsClient  # type: ignore[attr-defined]
    from ray.exceptions import AuthenticationError

    try:
        address = services.canonicalize_bootstrap_address(address) or address
        host, _, port = address.rpartition(":")
        socket.create_connection((host.strip("[]"), int(port)), timeout=8).close()
    except OSError as error:
        reason = "no Ray was started on this machine" if address == "auto" else error.strerror or error
        raise RunFailed(f"Cannot reach {address}: {reason}. {_WHICH_ADDRESS}") from None
    try:
        ensure_token_if_auth_enabled(create_token_if_missing=False)
        client = GcsClient(address=address)
    except AuthenticationError:
        raise RunFailed(
            f"The Ray at {address} needs its token, and got none or another. Set RAY_AUTH_TOKEN, or "
            "RAY_AUTH_TOKEN_PATH, to the one that the head was started with (by default in its ~/.ray/auth_token)."
        ) from None
    try:
        services.get_node_to_connect_for_driver(client, timeout_seconds=4)
    except RuntimeError:
        raise RunFailed(
            f"This machine is not a node of the Ray at {address}. Run on one that is, make it one with "
            f"`ray start --address {address} --num-cpus 0`, or use `ray job submit`."
        ) from None
    return address
