# Press and Dyson (2012). Whatever the victim does, the extortioner's surplus over P is three times the victim's.
# The victim's best reply is to cooperate, which pays them 3.727 and 1.909.
description: A zero-determinant strategy takes three times its victim's surplus.
game: {kind: prisoners_dilemma, R: 3, S: 0, T: 5, P: 1}
topology: {kind: pair}
agents:
  extortioner:
    nodes: [0]
    learner: {kind: memory_one, p: [0.8461538461538461, 0.5, 0.2692307692307692, 0]}    # 11/13, 1/2, 7/26, 0
  victim:
    learner: {kind: always_cooperate}
rounds: 50000
trials: 100
seed: 1
measure: {last: 0.2, headline: extortioner.payoff}
sweep:
  victim:
    cases:
      always_cooperate: {agents.victim.learner: always_cooperate}
      q_learning:
        agents.victim.learner: {kind: q_learning, alpha: 0.02, gamma: 0.95, initial: 40}
        agents.victim.exploration: {kind: epsilon_greedy, epsilon: {start: 0.5, end: 0, over: 40000}}
        agents.victim.observation: joint_actions
