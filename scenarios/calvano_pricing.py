"""Calvano, Calzolari, Denicolò and Pastorello (2020): a game, a learner and a metric, as a plug-in."""

import numpy as np

from mas import Count, MatrixGame, Metric, Number, Positive, QLearning, Step, Table, exp


class LogitPricing(MatrixGame, kind="logit_pricing"):
    """Two firms set prices, and buyers choose between them and buying nothing."""

    prices: Count = 15
    lowest: Number = 1.427725
    """With `highest`: from the Nash price 1.47293 to the monopoly price 1.92498, and a tenth further each way."""
    highest: Number = 1.970185
    cost: Number = 1.0
    quality: Number = 2.0
    differentiation: Positive = 0.25

    def price(self, action: int) -> float:
        return self.lowest + (self.highest - self.lowest) * action / max(self.prices - 1, 1)

    def action_names(self) -> list[str]:
        return [f"{self.price(action):.3f}" for action in range(self.prices)]

    def payoff(self, mine: int, theirs: int) -> float:
        own, rival = (exp((self.quality - self.price(action)) / self.differentiation) for action in (mine, theirs))
        return (self.price(mine) - self.cost) * own / (1 + own + rival)


def profit_against_a_random_rival(learner, setting):
    return np.mean(setting.game.matrices()[setting.player], axis=1) / (1 - learner.gamma)


class PricingLearner(QLearning, kind="pricing_q_learning"):
    """Q-learning that starts from each price's discounted profit against a random rival."""

    q = Table(initial=profit_against_a_random_rival)


class ProfitGain(Metric, kind="profit_gain"):
    """0 at the competitive profit, and 1 at the cartel's. The defaults fit the game's defaults."""

    nash: Number = 0.22293
    monopoly: Number = 0.33749

    def score(self, step: Step) -> float:
        return (step.payoff - self.nash) / (self.monopoly - self.nash)
