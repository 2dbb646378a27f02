description: ''
plugins: []
game: {kind: soccer, noise: 0.0, rules: yamada, width: 4, height: 3, draw_after: null}
topology: {kind: pair}
schedule: sync
payoffs: sum
agents:
  C:
    learner: {kind: q_learning, symmetry: false, opponent_moves: false, start_from: null, initial: 0.0, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.1}
    shaping: {kind: mutual_cooperation, bonus: 0.1}
    observation: {kind: none}
    first_action: null
    nodes:
    - '0'
    share: null
    hubs: null
  P:
    learner: {kind: random}
    exploration: {kind: greedy}
    shaping: null
    observation: {kind: none}
    first_action: null
    nodes: null
    share: null
    hubs: null
rounds: 60
trials: 2
seed: 7
measure:
  last: null
  from_round: 50
  require_bonus: true
  headline: null
  metrics: []
record: {trials: 1, agents: 8, every: null}
evaluate:
  games: 20
  at: [10]
  explore: true
  against: null
  best_reply: true
  recovery: null
placement: auto
sweep: {}
