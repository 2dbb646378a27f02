# Each agent plays in five groups of five: its own, and each neighbour's. Without a lattice, cooperation needs r > 5.
description: A lattice lets cooperators survive in the public goods game, once the pot grows enough.
game: {kind: public_goods, r: 4.5}      # also cost_per: player, and loners: true
topology: {kind: lattice, side: 128}
schedule: random_sequential
agents:
  imitators:
    learner: {kind: fermi, K: 0.5}
rounds: 2000
trials: 2
seed: 1
measure: {last: 0.25}
sweep:
  game.r: [3.7, 4.0, 4.5, 5.0, 5.6]
