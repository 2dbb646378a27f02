description: ''
plugins: []
game: {kind: prisoners_dilemma, noise: 0.0, self_play: false, R: 3.0, S: 0.0, T: 5.0, P: 1.0}
topology: {kind: triangle}
schedule: async
payoffs: sum
agents:
  all:
    learner: {kind: q_learning, symmetry: false, opponent_moves: false, start_from: null, initial: 0.0, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.1}
    shaping: {kind: mutual_cooperation, bonus: 1.9}
    observation: {kind: none}
    first_action: null
    nodes: null
    share: null
    hubs: null
rounds: 20
trials: 20
seed: 7
measure:
  last: 0.1
  from_round: null
  require_bonus: false
  headline: null
  metrics: []
record: {trials: 2, agents: 8, every: null}
evaluate: null
placement: auto
sweep: {}
