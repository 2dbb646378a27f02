"""Draws are uniform and independent. Each test would fail by chance about once in 10,000 seeds."""

import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from mas.engine import draws
from mas.rules.maths import exp, log

UNLIKELY = 1e-4


def choices(trials, agents, rounds, purpose=draws.CHOICE, seed=1):
    """Draws as [trial, agent, round]."""
    keys = draws.subkeys(draws.subkeys(seed, np.arange(trials))[:, None], np.arange(agents))
    low, high = (half.astype(np.int64).reshape(trials, agents, 1) for half in draws.halves(keys))
    return draws.draw(low, high, np.arange(1, rounds + 1), purpose)


def assert_even(cells, count):
    assert UNLIKELY < stats.chisquare(np.bincount(cells.ravel(), minlength=count)).pvalue < 1 - UNLIKELY


@pytest.mark.parametrize("shape", [(1, 1, 2**20), (1, 2**20, 1), (2**20, 1, 1), (100, 100, 100)])
@pytest.mark.parametrize("shift", [22, 11])
def test_draws_are_uniform_along_every_axis(shape, shift):
    assert_even(choices(*shape) >> shift & 1023, 1024)


@pytest.mark.parametrize("axis", ["trial", "agent", "round"])
@pytest.mark.parametrize("others", [1, 64])
def test_neighbouring_draws_are_independent(axis, others):
    place, shape = ["trial", "agent", "round"].index(axis), [others] * 3
    shape[place] = 3 * 2**18 // others**2
    first, second, third = np.moveaxis(choices(*shape) >> 28, place, -1).reshape(-1, 3).T
    assert_even(first << 8 | second << 4 | third, 4096)


def test_two_agents_stay_independent_over_a_long_run():
    first, second = choices(1, 2, 2**20)[0] >> 27
    assert_even(first << 5 | second, 1024)


def test_two_agents_in_two_rounds_are_independent():
    corners = choices(2**19, 2, 2).reshape(-1, 4) >> 29
    assert_even(corners @ [512, 64, 8, 1], 4096)


def test_purposes_and_seeds_are_independent():
    plain, noise, reseeded = choices(64, 64, 64), choices(64, 64, 64, draws.NOISE), choices(64, 64, 64, seed=2)
    assert_even((plain >> 28) << 8 | (noise >> 28) << 4 | reseeded >> 28, 4096)


@pytest.mark.parametrize("edges", [range(3), range(6), (7, 2**16 + 7, 2**24 + 7, 2**30)])
def test_every_order_of_edges_is_equally_likely(edges):
    first, second = (choices(1, 1, 200_000, purpose).ravel() for purpose in (draws.ORDER, draws.SECOND_ORDER))
    orders = np.argsort([draws.rank(edge, first, second) for edge in edges], axis=0)
    counts = Counter(map(bytes, orders.T.astype(np.uint8)))
    assert len(counts) == math.factorial(len(edges))
    assert stats.chisquare(list(counts.values())).pvalue > UNLIKELY


def test_an_async_choice_is_independent_of_its_games_place_and_of_the_other_side():
    purposes = draws.ORDER, draws.SECOND_ORDER, draws.SIDE, draws.OTHER_SIDE
    first, second, *sides = (int(choices(1, 1, 1, purpose).item()) for purpose in purposes)
    ranks = draws.rank(np.arange(2**20), first, second)
    low, high = (draws.draw(ranks, side, 1, draws.CHOICE) >> 28 for side in sides)
    assert_even((ranks >> 28) << 8 | low << 4 | high, 4096)


def test_exp_and_log_match_the_c_library_to_fifteen_digits():
    for x in np.linspace(-700, 700, 4001).tolist():
        assert exp(x) == pytest.approx(math.exp(x), rel=1e-15, abs=0)
        assert log(math.exp(x) * 1.01) == pytest.approx(math.log(math.exp(x) * 1.01), rel=1e-15, abs=0)
    assert (exp(0.0), exp(-1e9), log(1.0)) == (1, 0, 0)
    assert math.isnan(exp(math.nan))
