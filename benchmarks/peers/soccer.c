/* Yamada and Nishiyama's Q-learner against a random player, in plain C on one core.
   usage: soccer TRIALS STEPS. Prints the seconds, the steps, and for each trial the share of its games that C won. */
#include <math.h>
#include <string.h>

#include "common.h"

typedef struct { int x[2], y[2], holder, clock; } Game;

static const int DX[5] = {0, 0, -1, 1, 0}, DY[5] = {-1, 1, 0, 0, 0};

static inline Game kick_off(void) { return (Game){{3, 1}, {1, 2}, below(2), 0}; }

static inline int state_of(const Game *game) {
  return 400 * (game->holder == 0) + 20 * (5 * game->y[1] + game->x[1]) + 5 * game->y[0] + game->x[0];
}

static inline void move(Game *game, int player, int action) {
  int x = game->x[player] + DX[action], y = game->y[player] + DY[action];
  if (x == game->x[!player] && y == game->y[!player]) game->holder = !player;
  else if (x >= 0 && x < 5 && y >= 0 && y < 4) game->x[player] = x, game->y[player] = y;
}

static inline double highest(const double *values) {
  double best = values[0];
  for (int action = 1; action < 5; action++) best = values[action] > best ? values[action] : best;
  return best;
}

static inline int boltzmann(const double *values, double temperature) {
  double best = highest(values), coldness = 1 / temperature, running[5], total = 0;
  for (int action = 0; action < 5; action++) running[action] = total += exp((values[action] - best) * coldness);
  double threshold = (random_bits() >> 11) * 0x1p-53 * total;
  return (running[0] <= threshold) + (running[1] <= threshold) + (running[2] <= threshold) + (running[3] <= threshold);
}

static double trial(long steps) {
  static double q[800][5];
  memset(q, 0, sizeof q);
  double alpha = 1, temperature = 0.1;
  long games = 0, wins = 0;
  Game game = kick_off();
  for (long step = 0; step < steps; step++) {
    int state = state_of(&game), actions[2] = {boltzmann(q[state], temperature), below(5)}, first = below(2);
    move(&game, first, actions[first]);
    move(&game, !first, actions[!first]);
    int holder = game.holder, goal = game.x[holder] == 4 * holder && (game.y[holder] == 1 || game.y[holder] == 2);
    double target = goal ? 1 - 2 * holder : -0.1 + 0.9 * highest(q[state_of(&game)]);
    q[state][actions[0]] += alpha * (target - q[state][actions[0]]);
    alpha *= 0.9999954, temperature *= 0.999999;
    if (goal || ++game.clock == 30) games++, wins += goal && !holder, game = kick_off();
  }
  return (double)wins / games;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  long trials = atol(argv[1]), steps = atol(argv[2]);
  double *shares = malloc(trials * sizeof *shares), start = now();
  for (long run = 0; run < trials; run++) shares[run] = trial(steps);
  printf("%f %ld", now() - start, trials * steps);
  for (long run = 0; run < trials; run++) printf(" %f", shares[run]);
}
