# Suzuki and Arai's Figs 4 and 5. Under setting 1 some trials hold and some fail, so several are recorded:
# the report draws the lowest trial of the lower setting, among those that earned a bonus, and the highest of the other.
description: Each learner's Q-values round by round, under both settings of the bonus.
game: {kind: prisoners_dilemma, R: 3, S: 0, T: 5, P: 1}
topology: {kind: triangle}
schedule: sync
agents:
  learners:
    learner: {kind: q_learning, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.05}
    shaping: {kind: mutual_cooperation, bonus: 1.9}
rounds: 20000
trials: 8
seed: 1
measure: {last: 0.25, require_bonus: true, headline: all_prefer_cooperation}
record: {trials: all, agents: all, every: 1}
sweep:
  agents.learners.shaping.kind: [system_cooperation, mutual_cooperation]
