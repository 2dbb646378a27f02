"""What a machine, or a whole cluster, has free for a run."""

import os
from typing import NamedTuple

import psutil


class Machine(NamedTuple):
    cores: int
    memory: int
    """Bytes that are free."""

    @classmethod
    def here(cls) -> "Machine":
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return cls(cores or 1, psutil.virtual_memory().available)
