# Littman's table (1994): minimax-Q and Q-learning, trained against a random player or against their own kind, then
# frozen and played against the random player and against a challenger that is trained to beat them.
description: Minimax-Q and Q-learning against a random player, and against a challenger.
game: {kind: soccer, rules: littman}
topology: {kind: pair}
agents:
  C:
    nodes: [0]
    learner: &minimax {kind: minimax_q, alpha: {start: 1.0, decay: 0.9999954}, gamma: 0.9, initial: 1}
    exploration: &explore {kind: epsilon_greedy, epsilon: 0.2}
  P: {nodes: [1], learner: {kind: random}, exploration: *explore}
rounds: 1000000                   # steps
trials: 8
seed: 1994
evaluate: {games: 10000, at: [], explore: false, against: {learner: random}}
measure: {headline: eval_win_decided}
sweep:
  trained:
    cases:
      minimax-Q against random: {agents.C.learner: *minimax}
      minimax-Q against itself: {agents.C.learner: *minimax, agents.P.learner: *minimax}
      Q against random:
        agents.C.learner: &q {kind: q_learning, alpha: {start: 1.0, decay: 0.9999954}, gamma: 0.9, initial: 1}
      Q against itself: {agents.C.learner: *q, agents.P.learner: *q}
  against:
    cases:
      random: {evaluate.against: {learner: random}}
      challenger: {evaluate.against: {learner: *q, exploration: *explore, rounds: 1000000}}
