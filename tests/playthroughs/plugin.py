"""Rules of the families that have no built-in kind, or only one."""

import mas


class Poverty(mas.Metric, kind="poverty"):
    line: mas.Number = 2.0

    def score(self, step):
        return step.payoff < self.line


class RothErev(mas.Learner, kind="roth_erev"):
    forgetting: mas.Probability = 0.01

    propensity = mas.Table(initial=1.0)

    def probability(self, state, action):
        return self.propensity[state, action]

    def learn(self, step):
        row = self.propensity[step.state]
        for action in range(len(row)):
            row[action] *= 1 - self.forgetting
        row[step.action] += max(step.reward, 0.01) + step.draw / 100
