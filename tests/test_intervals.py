import json
import shutil
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import local, triangle
from scipy import stats
from tiny import always, play, uncompiled  # noqa: F401

import mas
from benchmarks.coverage import covered, without_payoff_limits
from mas.results.intervals import SHARE, Scale, estimates
from mas.results.remarks import estimate
from mas.terminal.summary import print_summary

FORMAT_1 = Path(__file__).parent / "playthroughs" / "format_1"


def ends(values, scale=SHARE):
    return estimates(pd.Series(values, dtype=float), np.zeros(len(values)), scale).iloc[0][["low", "high"]].tolist()


@cache
def pool():
    return local(mas.load("ipd_triangle", {"trials": 2000, "record.trials": 0}))


@pytest.mark.parametrize("trials", [10, 100, 500])
def test_intervals_hold_the_true_mean_where_a_few_trials_collapse(trials):
    cases = (pool(), "all_prefer_cooperation"), (pool(), "payoff"), (without_payoff_limits(pool()), "payoff")
    for results, metric in cases:
        ours, students, _ = covered(results, 0, metric, trials, runs=1000)
        assert students < 0.93 <= ours


def test_an_end_comes_from_the_beta_fitted_to_the_weighted_mean_with_half_a_trial_at_the_limit():
    values = np.random.default_rng(0).uniform(0.93, 0.97, 30)
    weights = np.random.default_rng(1).dirichlet([1] * 30 + [0.5], 200_000)
    means = weights @ [*values, 0]
    a, b = np.array([means.mean(), 1 - means.mean()]) * (means.mean() * (1 - means.mean()) / means.var() - 1)
    assert ends(values)[0] == pytest.approx(stats.beta(a, b).ppf(0.025), abs=0.001)


@pytest.mark.parametrize("ones", [0, 1, 7, 20])
def test_a_metric_of_0_or_1_gets_jeffreys_interval(ones):
    low, high = stats.beta(ones + 0.5, 20.5 - ones).interval(0.95)
    assert ends([1] * ones + [0] * (20 - ones)) == pytest.approx([low * (ones > 0), high if ones < 20 else 1])


def test_a_crowd_gets_students_interval_within_the_limits():
    crowd = Scale(0, 1, agents=1000)
    assert ends([0.52, 0.521], crowd) == pytest.approx(stats.ttest_1samp([0.52, 0.521], 0).confidence_interval())
    assert ends([0, 0.003], crowd)[0] == 0
    assert ends([0, 0], crowd) == [0, 0]


def test_intervals_do_not_depend_on_the_unit():
    values = np.array([2.9, 2.95, 2.97, 1.2])
    for unit in (1e-12, 1e100):
        assert ends(unit * values, Scale(unit, 3 * unit)) == pytest.approx(unit * np.array(ends(values, Scale(1, 3))))


def test_each_point_and_group_is_judged_by_its_own_number_of_agents(uncompiled):  # noqa: F811
    groups, sweep = {"few": always("C", 0, 1), "rest": always("C")}, {"topology.n": [5, 1002]}
    summary = play(groups, topology={"kind": "ring", "n": 5}, sweep=sweep, trials=2, record={"trials": 0}).summary
    # The trials agree, so Student's interval has no width.
    wide = {name: (summary[f"{name}_low"] < summary[name]).tolist() for name in summary if f"{name}_low" in summary}
    assert wide["cooperation"] == wide["payoff"] == wide["rest.payoff"] == [True, False]
    assert wide["few.payoff"] == wide["all_cooperate"] == [True, True]


def test_a_folder_of_format_1_gets_the_intervals_that_a_new_one_has(tmp_path):
    sweep = {"topology": ["triangle", {"kind": "ring", "n": 40}], "game.R": [3, 4]}
    results = mas.simulate(triangle(sweep=sweep), placement="local", out=tmp_path, report=False)
    (tmp_path / "run.json").write_text(json.dumps({key: results.run[key] for key in results.run.keys() - {"points"}}))
    pd.testing.assert_frame_equal(mas.read_results(tmp_path).summary, results.summary)


def test_a_stored_folder_has_intervals_even_if_its_scenario_is_spoilt(tmp_path):
    shutil.copytree(FORMAT_1 / "share_done", tmp_path / "old")
    (tmp_path / "old" / "scenario.yaml").write_text("[")
    row = mas.read_results(tmp_path / "old").summary.iloc[0]
    assert row.payoff_low < row.payoff < row.payoff_high


def test_small_values_are_not_printed_as_zero():
    row = {"trials": 5, "tiny": 1e-9, "tiny_low": 8.5e-10, "tiny_high": 1.25e-9}
    assert estimate(row, "tiny") == "1e-09 [8.5e-10, 1.25e-09]"
    assert estimate(row | {"tiny": 0.5, "tiny_high": 0.9}, "tiny") == "0.500 [0.000, 0.900]"


@pytest.mark.parametrize("sweep", [{}, {"seed": [1, 2]}])
def test_the_printed_summary_shows_every_group_and_the_graph(capsys, uncompiled, sweep):  # noqa: F811
    groups = {f"team{node}": always("CD"[node % 2], node) for node in range(6)}
    print_summary(play(groups, topology={"kind": "ring", "n": 6}, sweep=sweep))
    printed = capsys.readouterr().out
    assert all(f"{group}.cooperation" in printed for group in groups)
    assert "6 agents and 6 edges." in printed


def test_q_tells_an_agents_neighbours_apart():
    results = local(triangle(trials=1))
    keys = results.agents.loc[[0, 0], ["point", "trial", "agent", "label"]]
    q = replace(results, state_values=keys.assign(neighbour=[1, 2], state="any", q_C=[5.0, 6.0], q_D=0.0)).q
    assert q["agent"].tolist() == [0, 0, 1, 2]
    assert q["neighbour"].tolist() == [1, 2, pd.NA, pd.NA]


def test_a_mean_is_the_exact_sum_divided_once():
    values = pd.Series([1e16, 1.0, np.nan, -1e16, 0.1, 0.1, 0.1])
    means = estimates(values, np.array([1, 1, 1, 1, 0, 0, 0]), Scale(-1e16, 1e16))["mean"]
    assert means.tolist() == [float(3 * Fraction(0.1)) / 3, 1 / 3]
