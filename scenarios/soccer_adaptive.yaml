# A learner that plans on a learned model, beside the paper's Q-learner: how well each plays after 10,000 steps, and
# how many games each needs to win again once a script changes its habit (recovery_games in summary.csv).
description: A planner and a Q-learner against a random player, and against a script that changes its habit.
game: {kind: soccer}
topology: {kind: pair}
agents:
  C:
    nodes: [0]
    learner: &adaptive {kind: adaptive, gamma: 0.9, symmetry: true, opponent_moves: true}
    exploration: {kind: epsilon_greedy, epsilon: 0.2}
  P: {nodes: [1], learner: {kind: random}}
rounds: 10000                     # steps
trials: 20
seed: 1234
evaluate: {games: 1000, explore: false}
sweep:
  opponent:
    cases:
      random: {agents.P.learner: {kind: random}}
      script that changes its habit:
        agents.P.learner: {kind: script, habit: keeps_high, then: keeps_low, after: 10000}
        evaluate.recovery: {after: 10000, win: 0.9}
        rounds: 20000
  learner:
    cases:
      adaptive: {agents.C.learner: *adaptive}
      Q-learning:
        agents.C.learner: {kind: q_learning, alpha: {start: 1.0, decay: 0.9999954}, gamma: 0.9}
        agents.C.exploration: {kind: boltzmann, temperature: {start: 0.1, decay: 0.999999}}
