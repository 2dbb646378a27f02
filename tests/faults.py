"""Runs the command on a loopback cluster, and kills parts of it on the way."""

import json
import os
import signal
import subprocess
import sys
import time

import mas
from mas.scenario.loading import read_overrides

_SHORT = "measure={last: 0.5}"
_SWEEP = "sweep={agents.learners.learner.alpha: {from: 0.1, to: 0.9, step: 0.1}}"
_LATTICE = "topology={kind: lattice, side: 30}"

# Each plays for a second or two: long enough to be hit, and no longer.
CASES = {
    "per-agent": ("ipd_triangle", "per-agent", [_SHORT, "rounds=12000", "trials=20"]),
    "shards": ("ipd_triangle", "shards", [_SHORT, _LATTICE, "rounds=22000", "trials=20"]),
    "trials": ("ipd_triangle", "trials", [_SHORT, _SWEEP, "rounds=18000", "trials=4000"]),
    "soccer": ("soccer", "per-agent", ["rounds=600000", "evaluate.games=50"]),
}
VICTIMS = ("actor", "node", "coordinator")


def undisturbed(case):
    name, _, settings = CASES[case]
    return mas.simulate(mas.load(name, read_overrides(settings)), placement="local")


class Run:
    """The command, while it runs."""

    def __init__(self, folder, *arguments, environment=None):
        self.folder = folder
        words = [sys.executable, "-m", "mas.run", *map(str, arguments), "--no-report", "--quiet"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(words, env=environment, process_group=0, **pipes)

    def until(self, condition):
        """Returns run.json, once it meets the condition."""
        while self.process.poll() is None:
            path = self.folder / "run.json"
            if path.exists() and (text := path.read_text()) and condition(run := json.loads(text)):
                return run
            time.sleep(0.005)
        raise AssertionError(f"the run ended first, with {self.process.returncode}: {self.process.communicate()}")

    def end(self):
        """The exit status and standard error."""
        errors = self.process.communicate(timeout=600)[1]
        return self.process.returncode, errors


def run_with_kills(cluster, case, victims, random, folder):
    """Kills each victim in turn at a random moment, and returns the results and all that the command said."""
    name, placement, settings = CASES[case]
    where = ["--address", cluster.address, "--placement", placement, *["--actors", 2] * (placement != "per-agent")]
    start = [name, *(f"--set={setting}" for setting in settings), "--out", folder, "--checkpoint-every", 0.05]
    run, said, dead = Run(folder, *start, *where, environment=cluster.environment), "", []
    try:
        for victim, share in zip(victims, sorted(random.uniform(0, 0.6) for _ in victims), strict=True):
            state = run.until(lambda state: state["checkpointed"] >= share and state["actors"] != dead)  # noqa: B023
            time.sleep(random.uniform(0, 0.05))
            dead = state["actors"]
            if victim == "actor":
                os.kill(random.choice(dead)["pid"], signal.SIGKILL)
            elif victim == "node":
                cluster.kill_node(random.choice([actor["node"] for actor in dead if actor["node"] != cluster.head]))
                cluster.add_node(2)
            else:
                run.process.kill()
                said += run.end()[1]
                run = Run(folder, "--resume", folder, *where, environment=cluster.environment)
        status, errors = run.end()
    finally:
        run.process.kill()
    assert status == 0, errors
    results = mas.read_results(folder)
    hits = len(results.run["recoveries"]), results.run["resumes"]
    assert hits == (len(victims) - victims.count("coordinator"), victims.count("coordinator")), (hits, said + errors)
    return results, said + errors
