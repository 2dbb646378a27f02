"""Within the stated limits a sum neither overflows nor vanishes, and beyond them the run is refused."""

from fractions import Fraction

import numpy as np
import pytest
from helpers import local, triangle
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import always, play, uncompiled  # noqa: F401

import mas
from mas.engine.sums import LARGEST_TERM, MOST_TERMS, carry, digits_of, value_of

pytestmark = pytest.mark.usefixtures("uncompiled")

TERMS = st.floats(-LARGEST_TERM, LARGEST_TERM) | st.floats(-1e-15, 1e-15)
RESOLUTION = Fraction(1, 2**120)


class Constant(mas.Metric):
    value: mas.Number

    def score(self, step):
        return self.value


class Jackpot(mas.StateGame):
    prize: mas.Number

    def state_names(self):
        return ["only"]

    def start(self, chance):
        return 0

    def move(self, state, first, second, chance):
        return mas.Move(0, (self.prize, self.prize), over=True)


def exactly(digits):
    return sum(int(digit) * Fraction(2) ** (60 - 30 * place) for place, digit in enumerate(digits.ravel()))


def sum_of(terms):
    return digits_of(np.array(terms)).sum(axis=1, keepdims=True)


@settings(max_examples=200)
@given(st.lists(TERMS, min_size=1, max_size=20))
def test_digits_add_up_as_fractions_do(terms):
    digits, total = sum_of(terms), sum(round(Fraction(term) / RESOLUTION) * RESOLUTION for term in terms)
    assert exactly(digits) == total
    assert value_of(digits)[0] == pytest.approx(float(total), rel=2**-50, abs=0)
    carry(digits)
    assert exactly(digits) == total


def test_large_terms_that_cancel_leave_a_small_one_whole():
    assert value_of(sum_of([1e18, -1e-18, -1e18]))[0] == -1e-18


@pytest.mark.parametrize("term", [5 * 2.99, LARGEST_TERM, -LARGEST_TERM, 0.5 - 2**-40, -1e-20])
def test_the_longest_stretches_of_a_long_run_do_not_wrap(term):
    # A lattice of side 200 adds 4e10 terms in a million rounds. These are 4e12.
    total, stretch = sum_of([0.0]), sum_of([term]) * MOST_TERMS
    for _ in range(1000):
        total += stretch
        carry(total)
    assert value_of(total)[0] / (1000 * MOST_TERMS) == pytest.approx(term, rel=1e-15, abs=0)


GAMES = {
    "matrix": lambda unit: {"kind": "donation", "b": 3.99 * unit, "c": unit},
    "group": lambda unit: {"kind": "public_goods", "r": 3.99, "cost": unit},
    "state": lambda unit: Jackpot(prize=2.99 * unit),
}


@pytest.mark.parametrize("unit", [1e-20, 1e-10, 1, 1e14])
@pytest.mark.parametrize("form", GAMES)
def test_payoffs_keep_their_digits_in_any_unit(form, unit):
    results = play({"all": always("C")}, GAMES[form](unit), rounds=3, trials=8)
    for payoff in (results.summary.payoff[0], results.series.payoff[0]):
        assert payoff == pytest.approx(2.99 * unit, rel=1e-14, abs=0)


@pytest.mark.parametrize("unit", [1e-300, 1e-40, 1e16, 1e305])
@pytest.mark.parametrize("form", GAMES)
def test_a_unit_beyond_the_limits_is_refused(form, unit):
    with pytest.raises(mas.BadInput, match=r": game needs its largest payoff to be from 1e-20 to 1e\+15 in size"):
        local(triangle(game=GAMES[form](unit), topology="pair", agents={"all": always("C")}))


@pytest.mark.parametrize("keys", [{"r": 1e300, "cost": 1e300}, {"r": 3, "loners": True, "loner_payoff": -1e20}])
def test_each_number_of_public_goods_counts(keys):
    with pytest.raises(ValueError, match="rescale"):
        mas.PublicGoods(**keys)


@pytest.mark.parametrize("value", [1e-20, 1e-9, -0.1, 1e18])
def test_a_metric_keeps_its_digits(value):
    results = play({"all": always("C")}, rounds=20, trials=8, measure={"metrics": [Constant(value=value)]})
    assert results.summary.Constant[0] == pytest.approx(value, rel=1e-15, abs=0)


def test_a_score_that_is_too_large_stops_the_run():
    with pytest.raises(mas.RuleFailed, match=r"Constant gave a number that is NaN or beyond ±1e\+18"):
        play({"all": always("C")}, measure={"metrics": [Constant(value=1e19)]})


@pytest.mark.parametrize("schedule", ["sync", "async", "random_sequential"])
def test_a_metric_is_a_mean_over_the_steps_that_each_group_really_took(schedule):
    agents, measure = {"hub": always("C", 0), "leaves": always("D")}, {"metrics": [Constant(value=1)]}
    trials = play(
        agents, topology={"kind": "star", "n": 4}, schedule=schedule, rounds=20, trials=5, measure=measure
    ).trials
    assert (trials[["Constant", "hub.Constant", "leaves.Constant"]] == 1).all(axis=None)
