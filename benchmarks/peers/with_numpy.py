"""Whole-array operations over a batch of trials, with a sparse product for the neighbours."""

from time import perf_counter

import numpy as np
from scipy.sparse import csr_array

from benchmarks.peers import ALPHA, EPSILON, GAMMA, REWARDS, answer, arcs, read_task

edges, agents, trials, rounds = read_task()
adjacency = csr_array((np.ones(2 * len(edges), np.float32), tuple(arcs(edges))))
games, random = adjacency.sum(axis=1)[:, None], np.random.default_rng(1)
(R, S), (T, P) = REWARDS
cooperate, defect = np.zeros((2, agents, trials))
began = perf_counter()
for _ in range(rounds):
    draws = random.random((agents, trials), np.float32)
    defects = draws < np.where(cooperate == defect, 0.5, np.where(defect > cooperate, 1 - EPSILON / 2, EPSILON / 2))
    defectors = adjacency @ defects
    future = GAMMA * np.maximum(cooperate, defect)
    defect += ALPHA * defects * (T * games + (P - T) * defectors + future - defect)
    cooperate += ALPHA * ~defects * (R * games + (S - R) * defectors + future - cooperate)
answer(perf_counter() - began, agents * trials * rounds, (cooperate >= defect).mean(axis=0))
