"""Simulations in one process: started by hand, copied, or run side by side."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pytest
from helpers import assert_same, local, triangle
from playthroughs import scenario as playthrough

import mas

RANDOM_GRAPH = {"kind": "erdos_renyi", "n": 20, "mean_degree": 2}


class Indexer(mas.QLearning):
    place: mas.Number

    def learn(self, step):
        self.q[0, int(self.place)] += 1


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda simulation: pickle.loads(pickle.dumps(simulation))])
@pytest.mark.parametrize(
    "name", ["triangle", "async_many_trials", "async_one_trial", "sequential_fermi", "soccer", "a_graph_for_each_trial"]
)
def test_a_simulation_and_its_copy_both_finish_as_if_alone(name, duplicate):
    scenario = playthrough(name)
    first, expected = mas.start(scenario), local(scenario)
    first.step(scenario.rounds * 2 // 3)
    second = duplicate(first)
    first.step(3)
    second.step(2)
    assert_same(first.finish(), expected)
    assert_same(second.finish(), expected)


def test_a_copy_has_values_of_its_own_and_keeps_a_change_that_is_still_to_count():
    first = mas.start(triangle())
    first.step(10)
    first.q[..., mas.DEFECT] = 1000
    second = copy.deepcopy(first)
    first.q[...] = 0
    first.step()
    second.step()
    assert first.q.max() < 10 and second.q[..., mas.DEFECT].min() > 900


def with_shares(**keys):
    learners = triangle().agents["learners"]
    agents = {"some": learners.model_copy(update={"share": 0.3, **keys}), "rest": learners}
    return triangle(topology={"kind": "ring", "n": 20}, agents=agents, record={"trials": "all"})


@pytest.mark.parametrize(
    "scenario",
    [triangle(topology=RANDOM_GRAPH | {"resample": "per_trial"}, record={"trials": "all"}), with_shares()],
    ids=["graphs", "shares"],
)
def test_start_holds_trials_that_each_have_their_own_population(scenario):
    simulation, expected = mas.start(scenario), local(scenario)
    simulation.step(7)
    assert simulation.q.shape == (5, 20, 1, 2)
    assert_same(simulation.finish(), expected)
    values = np.full((5, 20, 2), np.nan)
    values[expected.q.trial, expected.q.agent] = expected.q[["q_C", "q_D"]]
    np.testing.assert_array_equal(simulation.q[:, :, 0], values)


def test_a_bad_index_in_one_thread_fails_only_that_threads_run():
    good, bad = (
        triangle(rounds=20_000, agents__learners__learner=Indexer(alpha=0.1, gamma=0.5, place=place))
        for place in (1, 2)
    )
    expected, has_failed, is_done = local(good), Event(), Event()

    def fail_again_and_again():
        while not is_done.is_set():
            with pytest.raises(mas.RuleFailed, match="outside a table"):
                local(bad)
            has_failed.set()

    with ThreadPoolExecutor(1) as thread:
        failing = thread.submit(fail_again_and_again)
        try:
            assert has_failed.wait(60)
            for _ in range(3):
                assert_same(local(good), expected)
        finally:
            is_done.set()
        failing.result()
