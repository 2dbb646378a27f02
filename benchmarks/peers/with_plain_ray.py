"""The first design that comes to mind: a Ray actor for each agent, and one barrier of plain calls for each round.

Each actor carries all trials in every call, as bytes.
"""

from random import Random
from time import perf_counter

import numpy as np

from benchmarks.peers import Learner, answer, neighbour_lists, read_task
from mas.cluster.session import ray_session


class Agent:
    def __init__(self, number, trials):
        self.learners = [Learner(Random(f"{number} {trial}")) for trial in range(trials)]

    def learn_and_choose(self, *met):
        for learner, actions in zip(self.learners, zip(*met, strict=True), strict=False):
            learner.learn(actions)
        return bytes(learner.choose() for learner in self.learners)

    def preferences(self):
        return [learner.prefers_cooperation() for learner in self.learners]


edges, agents, trials, rounds = read_task()
with ray_session(None):
    import ray

    lists = neighbour_lists(edges, agents)
    actors = [ray.remote(num_cpus=0)(Agent).remote(number, trials) for number in range(agents)]
    actions = ray.get([actor.learn_and_choose.remote() for actor in actors])
    began = perf_counter()
    for _ in range(rounds):
        calls = zip(actors, lists, strict=True)
        actions = ray.get([actor.learn_and_choose.remote(*(actions[other] for other in met)) for actor, met in calls])
    seconds = perf_counter() - began
    answer(
        seconds, agents * trials * rounds, np.mean(ray.get([actor.preferences.remote() for actor in actors]), axis=0)
    )
