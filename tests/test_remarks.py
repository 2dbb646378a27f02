from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import local, triangle
from reporting import ALPHA, single

from mas.results.bound import moriyama_bound
from mas.results.remarks import remarks
from mas.terminal.summary import print_summary

LEARNER = {"learner": {"kind": "q_learning", "alpha": 0.3}, "shaping": {"kind": "mutual_cooperation", "bonus": 1}}


def bound(game="prisoners_dilemma", **changes):
    return moriyama_bound({"game": game, "agents": {"first": LEARNER | changes, "second": LEARNER}})


def with_series(values):
    """One trial of 400 rounds, whose last 200 are measured, in 200 bins."""
    series = pd.DataFrame({"point": 0, "round": np.arange(2, 401, 2), "cooperation": values})
    return replace(single(), series=series, trials=single().trials[:1])


def test_moriyamas_bound_follows_the_payoffs():
    assert bound().bonus == pytest.approx(1 / 3)
    # (2 − (0.3·4 + 0.7·−1)) / 0.3
    assert bound({"kind": "two_by_two", "R": 4, "S": -1, "T": 5, "P": 2}).bonus == pytest.approx(5)


@pytest.mark.parametrize(
    "changes",
    [
        {"shaping": None},
        {"learner": {"kind": "sarsa", "alpha": 0.3}},
        {"learner": {"kind": "q_learning", "alpha": 0.2}},
        {"learner": {"kind": "q_learning", "alpha": {"start": 0.3, "decay": 0.99}}},
        {"observation": "last_actions"},
        {"game": {"kind": "two_by_two", "R": 3, "S": 1, "T": 5, "P": 0}},
    ],
)
def test_moriyamas_bound_is_given_only_where_it_applies(changes):
    assert bound(**changes) is None


def test_a_sweep_gives_the_range_of_the_bound():
    results = local(triangle(rounds=2, sweep={ALPHA: [0.9, 0.1, 0.5, 0.25]}))
    assert results.bounds["bonus"].tolist() == pytest.approx([0, 7, 0, 1])
    assert remarks(results) == ["Moriyama's bound for two agents is a bonus of 7 at α=0.1 down to 0 at α=0.5."]


def test_the_shares_of_many_actions_are_left_to_the_tables():
    shares = [f"{group}share_1.{cents}" for group in ("", "firms.") for cents in range(5)]
    assert replace(single(), run={"metrics": ["payoff", *shares]}).main_metrics == ["payoff"]


def test_a_run_cut_short_is_said_to_drift_and_a_settled_one_is_not(capsys):
    print_summary(local(triangle(rounds=4000, trials=300)))
    assert "cooperation is still drifting" in capsys.readouterr().out
    print_summary(local(triangle(rounds=80_000, trials=300)))
    printed = capsys.readouterr().out
    assert "drifting" not in printed
    assert "a bonus of 0.333 at α=0.3" in printed


def test_drift_gives_the_two_halves_of_the_measured_rounds():
    # Bins 100 to 149 average 124.5 / 200, and bins 150 to 199 average 174.5 / 200.
    assert with_series(np.arange(200) / 200).drift.iloc[0].tolist()[2:] == pytest.approx([0.6225, 0.8725])


def test_what_happened_before_the_measured_rounds_is_no_drift():
    assert with_series(np.minimum(np.arange(200) / 100, 1)).drift.empty


@pytest.mark.parametrize("memory", [0, 0.9])
def test_noise_is_seldom_called_drift(memory):
    noise = np.random.default_rng(0).normal(0, 0.05, (60, 200))
    for step in range(1, 200):
        noise[:, step] += memory * noise[:, step - 1]
    assert sum(len(with_series(0.5 + walk).drift) for walk in noise) <= 1
