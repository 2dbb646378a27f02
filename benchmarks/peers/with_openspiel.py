"""OpenSpiel's tabular Q-learner against its random agent. Takes STEPS.

Its soccer has the same field and actions, but other rules, so only its speed can be compared.
"""

import sys
from time import perf_counter

from open_spiel.python.algorithms.random_agent import RandomAgent
from open_spiel.python.algorithms.tabular_qlearner import QLearner
from open_spiel.python.rl_environment import Environment

from benchmarks.peers import GAMMA, answer

field, players = Environment("markov_soccer"), (QLearner(0, 5, discount_factor=GAMMA), RandomAgent(1, 5))
moment, steps, began = field.reset(), int(sys.argv[1]), perf_counter()
for _ in range(steps):
    moment = field.step([player.step(moment).action for player in players])
    if moment.last():
        players[0].step(moment)
        moment = field.reset()
answer(perf_counter() - began, steps, [])
