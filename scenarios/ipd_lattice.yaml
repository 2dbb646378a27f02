# Suzuki and Arai's learners, a million of them.
description: A million Q-learners on a periodic lattice, with a bonus for mutual cooperation.
game: {kind: prisoners_dilemma, R: 3, S: 0, T: 5, P: 1}
topology: {kind: lattice, side: 1000}
schedule: sync
agents:
  learners:
    learner: {kind: q_learning, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.05}
    shaping: {kind: mutual_cooperation, bonus: 1.9}
rounds: 2000
trials: 1
seed: 1
measure: {last: 0.25, headline: prefer_cooperation}
