# Nowak and May (1992): for T between 1.8 and 2 the pattern never settles, but the share of C stays near 0.318.
description: Cooperators survive in ever-changing clusters when everyone copies its best-paid neighbour.
game: {kind: weak_dilemma, T: 1.9, self_play: true}
topology: {kind: lattice, side: 400, neighbours: 8}
schedule: sync
agents:
  imitators:
    learner: {kind: best_neighbour}
    first_action: {C: 0.9, D: 0.1}
rounds: 400
trials: 4
seed: 1
measure: {last: 0.5}
