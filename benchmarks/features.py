"""What each feature costs, through Python, on one core: each case is ipd_triangle with something changed."""

import os
import time
from pathlib import Path
from unittest.mock import patch

import mas
from mas.scenario.loading import read_overrides

PLUGIN = Path(__file__).with_name("plugin.py")
G = "agents.learners"
LATTICE, MID = "topology={kind: lattice, side: 301}", "topology={kind: watts_strogatz, n: 777, k: 6, p: 0.2}"
LARGE = LATTICE, "trials=1", "rounds=200"
Q = "learner: {kind: q_learning, alpha: 0.2, gamma: 0.8}, exploration: {kind: epsilon_greedy, epsilon: 0.1}"
MIXED = f"agents={{a: {{share: 0.3, learner: tit_for_tat}}, b: {{{Q}}}}}"
TWO_KINDS = f"agents={{a: {{share: 0.3, {Q.replace('0.2', '0.5')}}}, b: {{{Q}}}}}"
BONUSES = f"sweep.{G}.shaping.bonus={{from: 0, to: 2, count: %d}}"

CASES = {
    "the triangle": (),
    "37 trials": ("trials=37", "rounds=200000"),
    "one trial": ("trials=1", "rounds=2000000"),
    "2,000 points of one trial": ("trials=1", BONUSES % 2000),
    "system_cooperation": (f"{G}.shaping.kind=system_cooperation",),
    "boltzmann, decaying": (f"{G}.exploration={{kind: boltzmann, temperature: {{start: 2, decay: 0.9999}}}}",),
    "noise": ("game.noise=0.01",),
    "its learner as a plug-in": (f"plugins=[{PLUGIN}]", f"{G}.learner.kind=my_q_learning"),
    "sarsa": (f"{G}.learner.kind=sarsa",),
    "wolf_phc": (f"{G}.learner={{kind: wolf_phc, alpha: 0.1, gamma: 0.9, delta_win: 0.01, delta_lose: 0.04}}",),
    "bush_mosteller": ("agents={all: {learner: {kind: bush_mosteller, alpha: 0.5, aspiration: 4}}}",),
    "joint_actions on a pair": ("topology=pair", f"{G}.observation=joint_actions"),
    "777 agents, 3 trials": (MID, "trials=3", "rounds=10000"),
    "777 agents, 20 points of 5 trials": (MID, "trials=5", "rounds=1000", BONUSES % 20),
    "100 agents, a graph for each trial": (MID, "topology.n=100", "topology.resample=per_trial", "trials=40"),
    "100 agents, a share placed for each trial": (MID, "topology.n=100", TWO_KINDS, "trials=40"),
    "100 agents, a share placed once": (MID, "topology.n=100", TWO_KINDS, "agents.a.resample=never", "trials=40"),
    "lattice": LARGE,
    "lattice, cooperating_neighbours": (*LARGE, f"{G}.observation=cooperating_neighbours"),
    "lattice, with tit-for-tat": (*LARGE, MIXED),
    "lattice, best_neighbour": (*LARGE, "agents={all: {learner: best_neighbour}}"),
    "lattice, fermi": (*LARGE, "agents={all: {learner: fermi}}"),
    "lattice, public_goods": (*LARGE, "game={kind: public_goods, r: 4}", f"{G}.shaping=null"),
    "lattice, random_sequential": (*LARGE, "schedule=random_sequential"),
    "lattice, random_sequential, fermi": (*LARGE, "schedule=random_sequential", "agents={all: {learner: fermi}}"),
    "the triangle, async": ("schedule=async", "rounds=5000"),
    "777 agents, 3 trials, async": (MID, "trials=3", "rounds=1000", "schedule=async"),
    "777 agents, 3 trials, async, two groups": (MID, "trials=3", "rounds=1000", "schedule=async", TWO_KINDS),
    "100 agents, 60 trials, async": (MID, "topology.n=100", "trials=60", "rounds=400", "schedule=async"),
}


def _nanoseconds(scenario):
    """Processor time of the whole call, with the kernel compiled, for each learning step."""
    for _ in range(2):
        began = time.process_time()
        run = mas.simulate(scenario, placement="local").run
    return f"{(time.process_time() - began) / run['agent_updates'] * 1e9:.1f}"


def features(chosen=CASES):
    yield "case", "ns per update", "in the plain engine"
    for name in chosen:
        scenario = mas.load("ipd_triangle", read_overrides(["measure={last: 0.25}", *CASES[name]]))
        fast = _nanoseconds(scenario)
        with patch.dict(os.environ, MAS_PLAIN="1"):
            plain = _nanoseconds(scenario)
        yield name, fast, plain
