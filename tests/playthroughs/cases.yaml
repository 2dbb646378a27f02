# Each case changes defaults.yaml. Their sizes are chosen to reach every way of playing a round.
parts:
  - &rewarded
    learner: &q {kind: q_learning, alpha: 0.3, gamma: 0.9}
    exploration: &epsilon {kind: epsilon_greedy, epsilon: 0.1}
    shaping: &bonus {kind: mutual_cooperation, bonus: 1.9}

cases:
  # sync
  triangle: {topology: triangle, trials: 40, rounds: 600, measure: {last: 0.25, require_bonus: true}}
  sweep_of_full_points:
    topology: triangle
    trials: 170
    rounds: 500
    sweep: {agents.all.shaping.bonus: [0, 0.7, 1.9], agents.all.exploration.epsilon: [0.05, 0.2]}
  sweep_of_few_trials:
    topology: {kind: watts_strogatz, n: 90, k: 4, p: 0.3}
    sweep: {agents.all.learner.alpha: [0.1, 0.5], game.T: [4, 5.5], seed: [1, 2]}
  lattice: {topology: {kind: lattice, side: 40}, trials: 1}
  open_lattice: {topology: {kind: lattice, side: 13, neighbours: 8, periodic: false}, game: stag_hunt}
  scale_free: {topology: {kind: barabasi_albert, n: 1500, m: 2}, trials: 1, game: snowdrift}
  star: {topology: {kind: star, n: 300}, trials: 2, game: donation}
  isolated_agents: {topology: {kind: erdos_renyi, n: 60, mean_degree: 1.5}, game: {kind: two_by_two, R: 1, S: -0.4, T: 1.3, P: 0}}
  a_graph_for_each_trial: {topology: {kind: random_regular, n: 20, degree: 3, resample: per_trial}}
  system_cooperation:
    topology: diamond
    trials: 20
    payoffs: mean
    agents: {all: {learner: *q, exploration: *epsilon, shaping: {kind: system_cooperation, bonus: {start: 3, end: 1, over: 80}}}}
  noise_and_self_play:
    topology: {kind: ring, n: 12, k: 4}
    game: {kind: prisoners_dilemma, noise: 0.05, self_play: true}
    payoffs: mean
    agents:
      all:
        learner: {kind: sarsa, alpha: {start: 0.9, decay: 0.98, min: 0.2}, gamma: 0.8, initial: {uniform: [0, 9]}}
        exploration: {kind: epsilon_greedy, epsilon: {start: 0.5, decay: 0.99}}
        first_action: {C: 0.7, D: 0.3}
  boltzmann_with_states:
    topology: {kind: barabasi_albert, n: 40, m: 2}
    agents:
      hubs: {hubs: 5, learner: *q, exploration: &boltzmann {kind: boltzmann, temperature: {start: 3, decay: 0.99}}, observation: {kind: cooperating_neighbours, bins: 3}}
      rest: {learner: *q, exploration: *epsilon, observation: cooperating_neighbours}
  joint_actions:
    topology: pair
    rounds: 400
    agents:
      first: {nodes: [0], learner: *q, exploration: *boltzmann, observation: {kind: joint_actions, memory: 2}}
      second: {learner: {kind: memory_one, p: [0.9, 0.5, 0.3, 0.1]}}
  fixed_strategies:
    topology: {kind: complete, n: 7}
    game: {kind: prisoners_dilemma, noise: 0.1}
    agents:
      tit_for_tat: {nodes: [0, 1], learner: tit_for_tat}
      pavlov: {nodes: [2], learner: win_stay_lose_shift}
      grim: {nodes: [3], learner: grim}
      saint: {nodes: [4], learner: always_cooperate}
      rest: {learner: always_defect}
  a_share_in_one_trial:
    topology: {kind: path, n: 30}
    trials: 1
    agents: {plain: {share: 0.3, learner: {kind: q_learning, alpha: 0.1, gamma: 0.5}, exploration: *epsilon, shaping: *bonus}, rest: *rewarded}
  matching_pennies:
    topology: pair
    game: matching_pennies
    agents: {all: {learner: &wolf {kind: wolf_phc, alpha: 0.2, gamma: 0.5, delta_win: 0.01, delta_lose: 0.04}, exploration: *epsilon}}
  rock_paper_scissors:
    topology: ring4
    game: {kind: rock_paper_scissors, noise: 0.02}
    agents:
      rock: {nodes: [0], learner: {kind: always, action: rock}}
      rest: {learner: *q, exploration: *epsilon, observation: own_actions}
  asymmetric_matrix:
    topology: pair
    game: {kind: matrix, actions: [C, x, y], payoffs: [[[3, 2], [0, 0.5], [1, 4]], [[0.1, 0], [2, 3], [1, 1]], [[4, 0], [0, 2], [0.7, 0.3]]]}
    agents:
      first: {nodes: [0], learner: {kind: minimax_q, alpha: 0.2, gamma: 0.5}, exploration: *epsilon, shaping: zero_sum}
      second: {learner: *q, exploration: *epsilon}
  bush_mosteller:
    topology: complete4
    agents: {all: {learner: {kind: bush_mosteller, alpha: 0.4, aspiration: 6, habituation: 0.05}}}
  best_neighbour:
    topology: {kind: lattice, side: 20, neighbours: 8}
    game: {kind: weak_dilemma, T: 1.5}
    rounds: 30
    agents: {all: {learner: best_neighbour, first_action: {C: 0.8, D: 0.2}}}
  fermi:
    topology: {kind: barabasi_albert, n: 200, m: 2}
    game: {kind: weak_dilemma, T: 1.1}
    payoffs: mean
    rounds: 30
    agents: {learners: {hubs: 3, learner: *q, exploration: *epsilon}, rest: {learner: {kind: fermi, K: 0.3}}}
  public_goods:
    topology: {kind: lattice, side: 12}
    game: {kind: public_goods, r: 4.2}
    agents: {all: {learner: *q, exploration: *epsilon}}
  public_goods_with_loners:
    topology: {kind: barabasi_albert, n: 80, m: 2}
    game: {kind: public_goods, r: 3, cost_per: player, loners: true, loner_payoff: 0.3}
    rounds: 20
    agents: {all: {learner: fermi}}
  plug_ins:
    topology: diamond
    plugins: [plugin.py]
    agents: {all: {learner: roth_erev}}
    measure: {last: 0.5, metrics: [poverty]}

  # async
  async_one_trial: {schedule: async, topology: diamond, trials: 1, rounds: 400}
  async_many_trials: {schedule: async, topology: diamond, trials: 40}
  async_sweep_of_full_points: {schedule: async, topology: complete4, trials: 170, sweep: {agents.all.shaping.bonus: [0, 1, 1.9]}}
  async_many_trials_with_states:
    schedule: async
    topology: {kind: path, n: 4}
    trials: 20
    game: {kind: prisoners_dilemma, noise: 0.05}
    agents:
      ends: {nodes: [0, 1], learner: tit_for_tat}
      rest: {learner: {kind: sarsa, alpha: 0.3, gamma: 0.9}, exploration: *boltzmann, observation: own_actions, first_action: C}
  async_sweep_of_few_trials:
    schedule: async
    topology: {kind: watts_strogatz, n: 300, k: 4, p: 0.2}
    rounds: 40
    sweep: {agents.all.shaping.bonus: [0.3, 1.9], agents.all.exploration.epsilon: [0.1, 0.3]}
  async_lattice: {schedule: async, topology: {kind: lattice, side: 320}, trials: 1, rounds: 6}
  async_scale_free: {schedule: async, topology: {kind: barabasi_albert, n: 70000, m: 2}, trials: 1, rounds: 4}
  async_three_actions:
    schedule: async
    topology: {kind: ring, n: 15, k: 4}
    game: {kind: matrix, actions: [C, D, L], payoffs: [[3, 0, 0.7], [5, 1, 0.7], [0.7, 0.7, 0.7]]}
    plugins: [plugin.py]
    agents:
      climbers: {nodes: [0, 3, 4, 9], learner: *wolf, exploration: *epsilon}
      rest: {learner: *q, exploration: {kind: boltzmann, temperature: 1}, shaping: *bonus}
    measure: {last: 0.5, metrics: [poverty]}

  # random_sequential
  sequential_learners: {schedule: random_sequential, topology: {kind: barabasi_albert, n: 700, m: 2}, rounds: 30, measure: {last: 0.5, require_bonus: true}}
  sequential_fermi:
    schedule: random_sequential
    topology: {kind: lattice, side: 25}
    game: {kind: weak_dilemma, T: 1.02}
    rounds: 40
    agents: {all: {learner: fermi}}
  sequential_best_neighbour:
    schedule: random_sequential
    topology: {kind: ring, n: 40, k: 4}
    game: {kind: snowdrift, noise: 0.05}
    rounds: 40
    agents: {zealots: {nodes: [0, 20], learner: always_cooperate}, rest: {learner: best_neighbour, first_action: {C: 0.9, D: 0.1}}}
  sequential_public_goods:
    schedule: random_sequential
    topology: {kind: lattice, side: 10}
    game: {kind: public_goods, r: 4.5}
    rounds: 40
    agents: {learners: {nodes: [0, 1, 55], learner: *q, exploration: *epsilon}, rest: {learner: {kind: fermi, K: 0.5}}}

  # State games
  soccer: &soccer
    game: soccer
    topology: pair
    rounds: 3000
    evaluate: {games: 50}
    agents:
      C: {nodes: [0], learner: {kind: q_learning, alpha: {start: 1.0, decay: 0.999}, gamma: 0.9}, exploration: {kind: boltzmann, temperature: 0.1}}
      P: {learner: random}
  soccer_littman:
    <<: *soccer
    game: {kind: soccer, rules: littman, noise: 0.02}
    evaluate: {games: 50, at: [1000], explore: false, best_reply: true, against: {learner: *q, exploration: *epsilon, rounds: 500}}
    measure: {last: 0.5, require_bonus: true}
    agents:
      C: {nodes: [0], learner: {kind: minimax_q, alpha: 0.5, gamma: 0.9, initial: 1}, exploration: *epsilon, shaping: *bonus}
      P: {learner: {kind: sarsa, alpha: 0.3, gamma: 0.9, symmetry: true, opponent_moves: true}, exploration: *epsilon}
  soccer_adaptive:
    <<: *soccer
    rounds: 600
    evaluate: {games: 50, explore: false, recovery: {after: 300, win: 0.5}}
    agents:
      C: {nodes: [0], learner: {kind: adaptive, gamma: 0.9, symmetry: true, opponent_moves: true}, exploration: *epsilon}
      P: {learner: {kind: script, habit: keeps_high, then: blocks, after: 300}}
  soccer_from_saved_tables:
    <<: *soccer
    game: {kind: soccer, width: 4, height: 3}
    agents:
      C: {nodes: [0], learner: {kind: q_learning, alpha: 0.2, gamma: 0.9, start_from: format_1/soccer_done}, exploration: *epsilon}
      P: {learner: {kind: frozen, start_from: {folder: format_1/soccer_done, node: 0}}}
