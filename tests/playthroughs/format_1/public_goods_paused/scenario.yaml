description: ''
plugins: []
game: {kind: public_goods, noise: 0.0, r: 3.99, cost: 1.0, cost_per: game, loners: false, loner_payoff: 1.0}
topology: {kind: ring, n: 6, k: 2}
schedule: sync
payoffs: sum
agents:
  all:
    learner: {kind: q_learning, symmetry: false, opponent_moves: false, start_from: null, initial: 0.0, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.1}
    shaping: null
    observation: {kind: none}
    first_action: null
    nodes: null
    share: null
    hubs: null
rounds: 20
trials: 3
seed: 7
measure:
  last: 0.5
  from_round: null
  require_bonus: false
  headline: null
  metrics: []
record: {trials: 2, agents: 8, every: null}
evaluate: null
placement: auto
sweep: {}
