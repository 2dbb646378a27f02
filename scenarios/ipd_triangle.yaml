# Suzuki and Arai's main result: a bonus for mutual cooperation keeps three learners cooperating.
description: Three Q-learners on a triangle, with a bonus for mutual cooperation.
game: {kind: prisoners_dilemma, R: 3, S: 0, T: 5, P: 1}
topology: {kind: triangle}
schedule: sync                    # or async: one game at a time, in random order
agents:
  learners:
    learner: {kind: q_learning, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.05}
    shaping: {kind: mutual_cooperation, bonus: 1.9}     # or system_cooperation
rounds: 20000
trials: 500
seed: 1
# The last quarter of the rounds, in the trials that had earned a bonus by then. The headline is the paper's P_C.
measure: {last: 0.25, require_bonus: true, headline: all_prefer_cooperation}
