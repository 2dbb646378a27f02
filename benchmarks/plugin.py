"""Q-learning as a user would write it, to time beside the built-in one."""

import mas


class MyQLearning(mas.Learner, kind="my_q_learning"):
    alpha: mas.Rate
    gamma: mas.Discount

    q = mas.Table()

    def learn(self, step):
        target = step.reward + self.gamma * max(self.q[step.next_state])
        self.q[step.state, step.action] += self.alpha * (target - self.q[step.state, step.action])
