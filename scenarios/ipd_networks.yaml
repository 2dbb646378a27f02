# Suzuki and Arai's open question: does the bonus still work on larger networks?
description: The bonus for mutual cooperation on five kinds of network, by size and degree, under both schedules.
game: {kind: prisoners_dilemma, R: 3, S: 0, T: 5, P: 1}
# Each trial draws a new graph, so the intervals cover the graphs too.
topology: {kind: comparable, model: ring, n: 20, degree: 2, p: 0.1, resample: per_trial}
schedule: sync
agents:
  learners:
    learner: {kind: q_learning, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.05}
    shaping: {kind: mutual_cooperation, bonus: 1.9}
rounds: 20000
trials: 6
seed: 1
# The paper's all_prefer_cooperation falls towards 0 with size alone, so the share of agents leads here.
measure: {last: 0.25, headline: prefer_cooperation}
sweep:
  schedule: [sync, async]
  topology.model: [ring, watts_strogatz, random_regular, erdos_renyi, barabasi_albert]
  topology.n: [20, 100, 500]
  topology.degree: [2, 4, 8]
