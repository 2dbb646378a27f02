# Yamada and Nishiyama's soccer: C learns for a million steps against a P that moves at random.
description: A Q-learner learns soccer against a random player.
game: {kind: soccer}              # rules: yamada (default) or littman
topology: {kind: pair}
agents:
  C:
    nodes: [0]
    learner: {kind: q_learning, alpha: {start: 1.0, decay: 0.9999954}, gamma: 0.9}
    exploration: {kind: boltzmann, temperature: {start: 0.1, decay: 0.999999}}
  P: {nodes: [1], learner: {kind: random}}
rounds: 1000000                   # steps
trials: 20
seed: 1234
evaluate: {games: 1000}
placement: per-agent
