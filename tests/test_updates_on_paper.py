"""Single rounds, worked out by hand. Without exploration, the first values decide the actions."""

import pytest
from helpers import local, triangle

import mas

C_FIRST, D_FIRST = [1, 0], [0, 1]


@pytest.fixture(autouse=True)
def uncompiled(monkeypatch):
    monkeypatch.setenv("MAS_UNCOMPILED", "1")


def one_round(*leanings, shaping="mutual_cooperation", alpha=0.3, **overrides):
    agents = {
        f"agent{node}": {
            "nodes": [node],
            "learner": {"kind": "q_learning", "alpha": alpha, "gamma": 0.9, "initial": initial},
            "shaping": {"kind": shaping, "bonus": 1.9},
        }
        for node, initial in enumerate(leanings)
    }
    return local(triangle(**{"agents": agents, "rounds": 1, "trials": 1, "measure": {}} | overrides))


def test_sync_update_uses_the_sum_of_payoffs():
    agents = one_round(D_FIRST, C_FIRST, C_FIRST).agents
    # The defector earns 5 + 5. Each cooperator earns 0, and 3 + 1.9 with the other.
    assert agents.q_D[0] == pytest.approx(1 + 0.3 * (10 + 0.9 - 1))
    assert agents.q_C[1] == pytest.approx(1 + 0.3 * (4.9 + 0.9 - 1))
    assert (agents.q_C[0], agents.q_D[1]) == (0, 0)


def test_mean_payoffs_divide_by_the_number_of_games():
    assert one_round(D_FIRST, C_FIRST, C_FIRST, payoffs="mean").agents.q_D[0] == pytest.approx(1 + 0.3 * (5 + 0.9 - 1))


@pytest.mark.parametrize(("third", "reward"), [(C_FIRST, 2 * 4.9), (D_FIRST, 3)])
def test_system_bonus_is_paid_per_game_and_only_if_everyone_cooperates(third, reward):
    agents = one_round(C_FIRST, C_FIRST, third, shaping="system_cooperation").agents
    assert agents.q_C[0] == pytest.approx(1 + 0.3 * (reward + 0.9 - 1))


def test_async_updates_after_each_game():
    after_one = 1 + 0.3 * (5 + 0.9 - 1)
    agents = one_round(D_FIRST, C_FIRST, C_FIRST, schedule="async").agents
    assert agents.q_D[0] == pytest.approx(after_one + 0.3 * (5 + 0.9 * after_one - after_one))


def test_metrics_of_one_round():
    results = one_round(D_FIRST, C_FIRST, C_FIRST)
    expected = {
        "cooperation": 2 / 3,
        "mutual_cooperation": 1 / 3,
        "all_cooperate": 0,
        "prefer_cooperation": 2 / 3,
        "all_prefer_cooperation": 0,
        "payoff": (5 + 5 + 0 + 0 + 3 + 3) / 6,
        "agent0.payoff": 5,
    }
    assert results.trials.loc[0, list(expected)].to_dict() == pytest.approx(expected)
    assert results.agents.payoff.tolist() == [5, 1.5, 1.5]
    assert results.agents.mutual_cooperation.tolist() == [0, 0.5, 0.5]


@pytest.mark.parametrize(
    ("alpha", "by_round"),
    [
        ({"start": 0.8, "decay": 0.5, "min": 0.15}, [0.8, 0.4, 0.2, 0.15]),
        ({"start": 0.9, "end": 0.5, "over": 2}, [0.9, 0.7, 0.5, 0.5]),
    ],
)
def test_a_rate_starts_at_its_start_and_holds_throughout_a_round(alpha, by_round):
    value = 1
    for rate in by_round:
        value += rate * (4.9 + 0.9 * value - value)
    results = one_round(C_FIRST, C_FIRST, topology="pair", alpha=alpha, rounds=4)
    assert results.agents.q_C[0] == pytest.approx(value)


@pytest.mark.parametrize(("bonus", "prefers"), [(0.34, 1), (0.33, 0)])
def test_one_mutual_cooperation_is_enough_from_moriyamas_bound_on(bonus, prefers):
    # After long mutual defection Q(D) = P / (1 - γ) = 10 and Q(C) = S + γ Q(D) = 9. The bound at α = 0.3 is 1/3.
    learners = {"learner__initial": [9, 10], "shaping__bonus": bonus, "first_action": "C"}
    overrides = {f"agents__learners__{path}": value for path, value in learners.items()}
    assert local(triangle(topology="pair", rounds=1, trials=1, **overrides)).trials.prefer_cooperation[0] == prefers


def test_an_agent_without_neighbours_neither_plays_nor_counts():
    import networkx as nx

    results = one_round(C_FIRST, D_FIRST, C_FIRST, topology=nx.Graph({0: [2], 1: []}))
    assert results.trials.loc[0, ["cooperation", "all_prefer_cooperation"]].tolist() == [1, 1]
    assert results.agents.cooperation.isna().tolist() == [False, True, False]


def test_uniform_first_values_differ_by_trial_agent_and_action():
    values = mas.start(triangle(trials=400, agents__learners__learner__initial={"uniform": [2, 4]})).q
    assert len(set(values.ravel())) == 400 * 3 * 2
    assert 2 <= values.min() < 2.02 and 3.98 < values.max() < 4
