# Suzuki and Arai's experiment 1 (Figs 2 and 3): 1,520 points of 500 trials.
description: How the learning rate and the size of the bonus decide cooperation on a triangle.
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
  agents.learners.shaping.kind: [system_cooperation, mutual_cooperation]
  agents.learners.learner.gamma: [0.5, 0.9]
  agents.learners.shaping.bonus: {from: 0, to: 1.9, step: 0.1}
  agents.learners.learner.alpha: {from: 0.05, to: 0.95, step: 0.05}
