description: ''
plugins: []
game: {kind: prisoners_dilemma, noise: 0.0, self_play: false, R: 3.0, S: 0.0, T: 5.0, P: 1.0}
topology: {kind: ring, n: 10, k: 2}
schedule: sync
payoffs: sum
agents:
  defectors:
    learner: {kind: always_defect}
    exploration: {kind: greedy}
    shaping: null
    observation: {kind: none}
    first_action: null
    nodes: null
    share: 0.2
    hubs: null
  rest:
    learner: {kind: q_learning, symmetry: false, opponent_moves: false, start_from: null, initial: 0.0, alpha: 0.3, gamma: 0.9}
    exploration: {kind: epsilon_greedy, epsilon: 0.1}
    shaping: {kind: mutual_cooperation, bonus: 1.9}
    observation: {kind: own_actions, memory: 1}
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
sweep:
  schedule: [sync, random_sequential, async]
