"""A network namespace with no route out, for every Ray but the embedded one: a stock Ray asks the cloud where it runs.

As a script, this runs its arguments in one, or fails.
"""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

import psutil

CLONE_NEWNET, CLONE_NEWUSER, SIOCSIFFLAGS = 0x40000000, 0x10000000, 0x8914


def is_isolated():
    return [name for name, interface in psutil.net_if_stats().items() if interface.isup] == ["lo"]


def switch_loopback(is_up):
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sh22x", b"lo", is_up))


def isolate():
    """Moves this process to a new namespace, and says whether it could. Call it before any thread starts."""
    user, group = os.geteuid(), os.getegid()
    if sys.platform != "linux" or ctypes.CDLL(None).unshare(CLONE_NEWNET | CLONE_NEWUSER * (user != 0)) != 0:
        return False
    if user != 0:
        for name, text in {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}.items():
            Path("/proc/self", name).write_text(text)
    switch_loopback(True)
    return True


if __name__ == "__main__":
    if not isolate():
        sys.exit("This needs Linux, and the right to make a network namespace.")
    os.execvp(sys.argv[1], sys.argv[1:])
