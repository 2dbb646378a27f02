from dataclasses import dataclass

import numpy as np
import pytest
from helpers import local, triangle
from scipy.optimize import linprog

import mas
from mas.compiler.compilation import compile_kernel
from mas.compiler.layout import Grid
from mas.engine.memory import Floats
from mas.rules.zero_sum import solve

GAME, ANSWER, VALUE = Grid(0, 1, 25, False), Grid(25, 1, 5, False), Grid(30, 1, 1, False)


@dataclass(slots=True)
class Problem:
    numbers: Floats


def solve_one(problem, _, __, ___):
    VALUE(problem.numbers, 1, 0)[0, 0] = solve(GAME(problem.numbers, 1, 0)[0], ANSWER(problem.numbers, 1, 0)[0])


def compiled_solution(payoffs):
    numbers = np.concatenate([payoffs.ravel(), np.zeros(6)])
    compile_kernel(solve_one, Problem)(Problem(numbers))(0, 0, 0)
    return numbers[25:30], numbers[30]


def scipy_value(payoffs):
    """The highest v that some mix of rows reaches in every column."""
    columns = np.hstack([-payoffs.T, np.ones((5, 1))])
    bounds = [(0, None)] * 5 + [(None, None)]
    return -linprog([0] * 5 + [-1], columns, np.zeros(5), [[1] * 5 + [0]], [1], bounds).fun


KINDS = {
    "dense": lambda random: random.normal(size=(5, 5)),
    "full of ties": lambda random: random.integers(-1, 2, (5, 5)).astype(float),
    "nearly tied": lambda random: (
        random.integers(0, 2, (5, 5)) + random.normal(size=(5, 5)) * 10.0 ** -random.integers(6, 17)
    ),
    "repeated rows": lambda random: random.normal(size=(3, 3))[np.ix_(*random.integers(0, 3, (2, 5)))],
    "large": lambda random: 1000 + 100 * random.normal(size=(5, 5)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_compiled_solver_agrees_with_scipy(kind):
    random = np.random.default_rng(0)
    for _ in range(100):
        payoffs = KINDS[kind](random)
        strategy, value = compiled_solution(payoffs)
        assert strategy.min() >= 0 and strategy.sum() == pytest.approx(1)
        assert [value, min(strategy @ payoffs)] == pytest.approx([scipy_value(payoffs)] * 2, abs=1e-6)


def test_equally_safe_actions_share_the_play():
    strategy, value = compiled_solution(np.ones((5, 5)))
    assert (strategy.tolist(), value) == ([0.2] * 5, 1)


def test_minimax_q_finds_the_safe_mix_of_a_matrix_game(monkeypatch):
    # With payoffs [[3, -1], [-2, 1]], playing the first action 3/7 of the time earns 1/7 against anything.
    monkeypatch.setenv("MAS_UNCOMPILED", "1")
    learner = {"kind": "minimax_q", "alpha": 1, "gamma": 0}
    agents = {"both": {"learner": learner, "exploration": {"kind": "epsilon_greedy", "epsilon": 0.5}}}
    game = {"kind": "two_by_two", "R": 3, "S": -1, "T": -2, "P": 1}
    tables = local(triangle(topology="pair", game=game, agents=agents, trials=1)).tables
    assert tables["0/0/0/policy"][0] == pytest.approx([3 / 7, 4 / 7])
    assert tables["0/0/0/value"][0, 0] == pytest.approx(1 / 7)


def test_minimax_q_is_refused_where_it_meets_several_opponents_at_once():
    with pytest.raises(mas.BadInput, match="one opponent's action at a time"):
        local(triangle(agents__learners__learner={"kind": "minimax_q", "alpha": 1, "gamma": 0}))
