# Suzuki and Arai's experiment 2 (Figs 6 and 7).
description: The effect of the bonus on five small graphs, under both schedules.
game: {kind: prisoners_dilemma, R: 3, S: 0, T: 5, P: 1}
topology: {kind: triangle}
schedule: sync
agents:
  learners:
    learner: {kind: q_learning, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.05}
    shaping: {kind: mutual_cooperation, bonus: 1.9}
rounds: 20000
trials: 500
seed: 1
measure: {last: 0.25, require_bonus: true, headline: all_prefer_cooperation}
sweep:
  schedule: [async, sync]
  topology: [pair, triangle, ring4, diamond, complete4]
  agents.learners.shaping.bonus: {from: 0, to: 1.9, step: 0.1}
