"""Runs that are stopped part of the way through."""

import signal

import pytest
from helpers import triangle

import mas
from mas.results.folder import read_run

OFTEN = {"checkpoint_every": 1e-9, "report": False}


def stop_at(share):
    """Presses Ctrl-C, once."""
    waiting = [signal.SIGINT]

    def progress(done):
        if done >= share and waiting:
            signal.raise_signal(waiting.pop())

    return progress


def interrupted(scenario, folder, share=0.3, placement="local", **options):
    with pytest.raises(KeyboardInterrupt):
        mas.simulate(scenario, placement, out=folder, progress=stop_at(share), **OFTEN | options)
    assert share <= read_run(folder)["checkpointed"] + 1e-9 < 1
    return folder


def short(**overrides):
    return triangle(**{"rounds": 30} | overrides)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
