"""The memory estimate against what runs allocate. `python -m benchmarks footprint` does so for whole processes."""

import tracemalloc

import numpy as np
import pytest
from helpers import local, triangle

from mas.cluster.placement import BATCH_BYTES, COORDINATOR_BYTES, Placement
from mas.engine.block.allocation import allocate
from mas.engine.plan.shards import uncut
from mas.engine.plan.study import Study

LOCAL = Placement("local", 1)
Q_LEARNERS = {
    "learner": {"kind": "q_learning", "alpha": 0.3, "gamma": 0.9},
    "exploration": {"kind": "epsilon_greedy", "epsilon": 0.05},
}


def peak_of(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "changes",
    [
        {"topology": {"kind": "ring", "n": 100_000, "k": 8}, "rounds": 2, "record__trials": 0},
        {"topology": {"kind": "lattice", "side": 50}, "rounds": 2, "trials": 80, "record__trials": "all"},
        {"rounds": 2, "trials": 200_000},
    ],
    ids=["a large graph", "recorded trials", "many trials"],
)
def test_the_estimate_is_within_a_factor_of_one_and_a_half_of_what_a_run_allocates(changes):
    local(triangle(**changes | {"trials": 16, "topology": {"kind": "lattice", "side": 4}}))  # Loads the kernels.
    scenario = triangle(**changes)
    estimate = LOCAL.memory(Study(scenario)) - COORDINATOR_BYTES
    assert 1 / 1.5 < estimate / peak_of(lambda: local(scenario)) < 1.5


def test_a_game_of_many_actions_gets_small_batches_and_is_charged_for_its_outcomes():
    game = {"kind": "matrix", "actions": [f"a{at}" for at in range(100)], "payoffs": [list(range(100))] * 100}
    study = Study(triangle(game=game, topology="pair", agents={"all": Q_LEARNERS}, trials=8000))
    batch, population = study.batch(next(study.split(np.ones(study.rows, bool), LOCAL.batching)))
    assert peak_of(lambda: allocate(batch.spec, batch, uncut(population))) < BATCH_BYTES
    # The table of trials alone has a float for each trial and pair of actions.
    assert LOCAL.coordinator_memory(study) > COORDINATOR_BYTES + 8 * 8000 * 100**2


def test_the_coordinator_is_charged_for_recorded_trials_and_the_actors_for_their_batches():
    few, many = (
        Study(triangle(topology={"kind": "lattice", "side": 100}, trials=10_000, record__trials=recorded))
        for recorded in (1, "all")
    )
    placement = Placement("trials", 4)
    # Each of 10**8 rows of the agents' table has at least six floats.
    assert placement.coordinator_memory(many) - placement.coordinator_memory(few) > 48 * 10**8
    assert placement.actor_memory(many) < 1.5 * placement.actor_memory(few)
