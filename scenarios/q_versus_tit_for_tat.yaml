# Sandholm and Crites (1996). The best reply is to defect for gamma below 1/4, to alternate up to 2/3,
# and to cooperate above that.
description: A Q-learner cooperates with tit-for-tat only if it cares enough for the future.
game: {kind: prisoners_dilemma, R: 3, S: 0, T: 5, P: 1}
topology: {kind: pair}
agents:
  learner:
    nodes: [0]
    learner: {kind: q_learning, alpha: 0.2, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: {start: 1, end: 0, over: 15000}}
    observation: {kind: joint_actions, memory: 1}
  tit_for_tat:
    learner: {kind: tit_for_tat}
rounds: 20000
trials: 100
seed: 1
measure: {last: 0.2, headline: learner.cooperation}
sweep:
  agents.learner.learner.gamma: {from: 0.1, to: 0.9, step: 0.1}
