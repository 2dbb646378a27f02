"""The same work in other tools. Each prints its seconds, its updates, and a result for each trial, on one line.

The dilemma's peers take EDGE_FILE AGENTS TRIALS ROUNDS, play the shipped parameters under sync, keep no metrics, and
give the share of agents that end up preferring C.
"""

import sys

import numpy as np

ALPHA, GAMMA, EPSILON = 0.3, 0.9, 0.05
REWARDS = ((3 + 1.9, 0.0), (5.0, 1.0))


def read_task():
    path, *numbers = sys.argv[1:]
    return np.fromfile(path, np.int32).reshape(-1, 2), *map(int, numbers)


def neighbour_lists(edges, agents):
    lists = [[] for _ in range(agents)]
    for low, high in edges.tolist():
        lists[low].append(high)
        lists[high].append(low)
    return lists


def arcs(edges):
    """Every edge in both directions, as sources and targets, sorted by source."""
    both = np.concatenate([edges, edges[:, ::-1]])
    return both[np.argsort(both[:, 0], kind="stable")].T


def answer(seconds, updates, results):
    print(seconds, updates, *np.ravel(results))


class Learner:
    """One agent in plain Python."""

    def __init__(self, random):
        self.dice, self.q, self.action = random, [0.0, 0.0], 0

    def choose(self):
        at_random = self.dice.random() < EPSILON or self.q[0] == self.q[1]
        self.action = self.dice.getrandbits(1) if at_random else int(self.q[1] > self.q[0])
        return self.action

    def learn(self, met):
        row = REWARDS[self.action]
        self.q[self.action] += ALPHA * (sum(row[other] for other in met) + GAMMA * max(self.q) - self.q[self.action])

    def prefers_cooperation(self):
        return self.q[0] >= self.q[1]
