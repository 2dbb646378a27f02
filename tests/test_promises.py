"""What a class promises the engine about a method does not pass to a subclass that replaces the method."""

import pytest
from helpers import assert_same, in_parts, local, triangle
from tiny import play, uncompiled  # noqa: F401

import mas

pytestmark = pytest.mark.usefixtures("uncompiled")


class FromTheFamily(mas.Exploration):
    def weight(self, option):
        return 1.0 + 100 * (option.best - option.value)


class FromEpsilonGreedy(mas.EpsilonGreedy):
    weight = FromTheFamily.weight


class Wanderer(mas.Random):
    def probability(self, state, action):
        return 1.0 + 20 * (action == state % 5)


def test_an_exploration_that_reads_values_gets_them_whatever_it_derives_from():
    def played(exploration):
        return local(triangle(rounds=10, trials=6, agents__learners__exploration=exploration))

    assert_same(played(FromEpsilonGreedy(epsilon=0.1)), played(FromTheFamily()))


def test_a_subclass_of_random_that_reads_the_state_plays_alike_on_two_actors():
    agents = {"C": {"learner": "random", "nodes": [0]}, "P": {"learner": Wanderer()}}
    game = {"kind": "soccer", "width": 4, "height": 2}
    scenario = mas.Scenario(game=game, topology="pair", agents=agents, rounds=60, trials=2)
    assert_same(in_parts(scenario, [0, 1]), local(scenario))
    swapped = mas.load(scenario, {"agents.C.learner": Wanderer(), "agents.P.learner": "random"})
    assert_same(in_parts(swapped, [0, 1]), local(swapped))


def test_a_promise_lasts_until_a_method_is_replaced_and_can_be_made_again():
    class WithADefault(mas.EpsilonGreedy):
        epsilon: mas.ProbabilityRate = 0.1

    class Grandchild(FromEpsilonGreedy):
        pass

    class Again(mas.EpsilonGreedy):
        needs_values = False

        def weight(self, option):
            return self._tilt(option)

        def _tilt(self, option):
            return option.greedy

    class WithAnotherHelper(Again):
        def _tilt(self, option):
            return option.value

    classes = (WithADefault, Again, FromEpsilonGreedy, Grandchild, WithAnotherHelper)
    assert [rule.needs_values for rule in classes] == [False, False, True, True, True]


def test_a_fixed_strategy_that_begins_to_learn_no_longer_ignores_the_state():
    class Fickle(mas.Always):
        def learn(self, step):
            self.number[0, 0] = step.their_action

    assert mas.Always.ignores_state and not Fickle.ignores_state


class ReadsEveryone(mas.Shaping):
    def reward(self, outcome):
        return outcome.payoff + outcome.all_cooperated


class ReadsItsPlan(mas.QLearning):
    def learn(self, step):
        self.move_towards(step, self.q[step.next_state, step.next_action])


@pytest.mark.parametrize(
    ("key", "rule", "attribute"),
    [("shaping", ReadsEveryone(), "sees_everyone"), ("learner", ReadsItsPlan(alpha=0.1, gamma=0.9), "looks_ahead")],
)
def test_a_field_that_would_be_left_blank_must_be_asked_for(key, rule, attribute):
    with pytest.raises(mas.BadInput, match=f"only if {type(rule).__name__} sets {attribute}"):
        mas.start(mas.load("ipd_triangle", {f"agents.learners.{key}": rule}))


class AlwaysTheSecond:
    def weight(self, option):
        return float(option.action)


class MixedIn(AlwaysTheSecond, mas.Exploration):
    pass


def test_a_method_can_come_from_a_mixin():
    group = {"learner": {"kind": "q_learning", "alpha": 0.1, "gamma": 0.9}, "exploration": MixedIn()}
    assert play({"all": group}, rounds=20).summary.cooperation[0] == 0
