"""The tables, and the folder that holds them."""

import json
import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import assert_same, local, triangle

import mas

BONUS = "agents.learners.shaping.bonus"


def test_the_summary_is_the_mean_and_students_interval_of_the_kept_trials():
    results = local(triangle(trials=5))
    payoffs, row = results.trials.payoff, results.summary.iloc[0]
    assert (row.trials, row.trials_excluded) == (5, 0)
    assert row.payoff == pytest.approx(np.mean(payoffs))
    assert row.payoff_ci95 == pytest.approx(2.7764 * np.std(payoffs, ddof=1) / math.sqrt(5), rel=1e-4)
    assert math.isnan(local(triangle(trials=1)).summary.payoff_ci95[0])


def test_require_bonus_keeps_the_trials_with_an_earlier_mutual_cooperation_even_for_a_bonus_of_zero():
    measure, record = {"from_round": 3, "require_bonus": True}, {"trials": "all", "every": 1}
    results = local(triangle(trials=60, rounds=5, measure=measure, record=record, **{BONUS: 0}))
    early = results.traces[results.traces["round"] < 3]
    met = (early.action == "C").groupby([early.trial, early["round"]]).sum().ge(2).groupby("trial").any()
    assert 0 < met.sum() < 60
    assert results.trials.included.tolist() == met.tolist()
    assert results.summary.payoff[0] == pytest.approx(results.trials.payoff[met].mean())


def test_the_tables_agree_with_each_other():
    results = local(triangle(rounds=1000, trials=4, record={"trials": "all", "every": 1}))
    traces, series = results.traces, results.series
    measured = traces[traces["round"] > 500]
    cooperation = (measured.action == "C").groupby([measured.trial, measured.agent]).mean()
    assert results.agents.cooperation.tolist() == pytest.approx(cooperation.tolist())
    assert results.trials.cooperation.tolist() == pytest.approx(cooperation.groupby("trial").mean().tolist())
    assert series[series["round"] > 500].payoff.mean() == pytest.approx(results.trials.payoff.mean())
    assert traces[traces["round"] == 1000].q_D.tolist() == results.agents.q_D.tolist()


def test_series_and_traces_do_not_grow_with_the_rounds():
    results = local(triangle(rounds=300_000, trials=1))
    assert (len(results.series), len(results.traces)) == (200, 3 * 1000)


def test_shares_cover_everyone_and_are_placed_anew_in_each_trial():
    learners = triangle().agents["learners"]
    agents = {
        name: learners.model_copy(update={"share": share}) for name, share in zip("abc", (0.3, 0.3, 0.4), strict=True)
    }
    table = local(triangle(topology=nx.cycle_graph(11), agents=agents, record={"trials": 2})).agents
    assert table[table.trial == 0].group.value_counts().to_dict() == {"a": 3, "b": 4, "c": 4}
    assert table[table.trial == 0].group.tolist() != table[table.trial == 1].group.tolist()


def test_a_folder_reads_back_whole_and_its_scenario_gives_the_same_numbers(tmp_path):
    sweep = {
        "topology": ["triangle", {"kind": "ring", "n": 5}],
        "case": {"cases": {"=1+1": {BONUS: 1}, "1e3": {BONUS: 0}}},
    }
    results = mas.simulate(triangle(sweep=sweep, trials=50), placement="local", out=tmp_path, report=False)
    assert_same(mas.read_results(tmp_path), results)
    assert_same(local(mas.load(tmp_path / "scenario.yaml")), results)
    assert pd.read_csv(tmp_path / "summary.csv")["case"].tolist() == ["'=1+1", "1e3"] * 2
    run = json.loads((tmp_path / "run.json").read_text())
    assert (run["format"], run["status"], run["agent_updates"]) == (2, "done", 2 * (3 + 5) * 50 * 200)


def test_a_folder_that_holds_anything_is_refused(tmp_path):
    (tmp_path / "thesis.txt").write_text("precious")
    with pytest.raises(mas.BadInput, match="already holds something"):
        mas.simulate(triangle(), placement="local", out=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_stepping_by_hand_gives_the_same_numbers():
    simulation = mas.start(triangle())
    simulation.step(7)
    assert simulation.q.shape == (5, 3, 1, 2)
    simulation.step(110)
    assert_same(simulation.finish(), local(triangle()))


def test_changed_values_count_from_the_next_step():
    simulation = mas.start(triangle(agents__learners__exploration__epsilon=0))
    simulation.step(100)
    simulation.q[...] = [0, 10]
    simulation.step()
    # Everyone defects, for 1 + 1.
    assert simulation.q[..., 1] == pytest.approx(10 + 0.3 * (2 + 9 - 10))


def test_a_table_that_fits_no_frame_is_saved_by_group(monkeypatch):
    monkeypatch.setenv("MAS_UNCOMPILED", "1")

    class Visitor(mas.Learner):
        visits = mas.Table()

        def act(self, state):
            return mas.DEFECT

        def learn(self, step):
            self.visits[step.state, step.action] += 1

    results = local(triangle(rounds=5, agents={"all": {"learner": Visitor(), "observation": "own_actions"}}))
    assert results.tables["0/0/all/visits"].tolist() == [[[0, 1], [0, 4]]] * 3


@pytest.mark.parametrize(("rounds", "message"), [(-1, "200 are left"), (201, "200 are left"), (1.5, "a whole number")])
def test_a_simulation_refuses_steps_that_it_cannot_take(rounds, message):
    simulation = mas.start(triangle())
    with pytest.raises(mas.BadInput, match=message):
        simulation.step(rounds)
    assert simulation.round == 0
