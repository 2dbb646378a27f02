# Bowling and Veloso (2002). Both players start far from the equilibrium, a third each, and spiral in towards it.
description: Two WoLF-PHC learners find the mixed equilibrium of rock-paper-scissors.
game: {kind: rock_paper_scissors}
topology: {kind: pair}
agents:
  players:
    learner:
      kind: wolf_phc
      alpha: {start: 0.1, decay: 0.99999, min: 0.002}
      gamma: 0
      delta_win: {start: 0.0001, decay: 0.99999}
      delta_lose: {start: 0.0004, decay: 0.99999}     # as small as delta_win, it is plain hill-climbing
      initial_policy: [0.8, 0.15, 0.05]
    exploration: {kind: epsilon_greedy, epsilon: 0.05}
rounds: 400000
trials: 20
seed: 1
measure: {last: 0.1, headline: share_rock}
