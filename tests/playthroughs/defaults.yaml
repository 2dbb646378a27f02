game: prisoners_dilemma
topology: triangle
agents:
  all:
    learner: {kind: q_learning, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.1}
    shaping: {kind: mutual_cooperation, bonus: 1.9}
rounds: 120
trials: 3
seed: 7
measure: {last: 0.5}
record: {trials: 2}
