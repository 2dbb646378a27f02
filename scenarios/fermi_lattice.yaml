# Szabó and Tőke's model (1998). One round is one Monte Carlo step: as many updates as there are agents.
description: Cooperation on a lattice dies out as the temptation grows, under noisy imitation.
game: {kind: weak_dilemma, T: 1.4, self_play: true}
topology: {kind: lattice, side: 128}
schedule: random_sequential
agents:
  imitators:
    learner: {kind: fermi, K: 0.1}
rounds: 2000
trials: 2
seed: 1
measure: {last: 0.25}
sweep:
  game.T: [1.1, 1.25, 1.4, 1.55, 1.7, 1.87]
