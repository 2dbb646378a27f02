"""Scenarios small enough to work out on paper, and to run without compiling."""

import pytest

import mas


@pytest.fixture
def uncompiled(monkeypatch):
    monkeypatch.setenv("MAS_UNCOMPILED", "1")


def always(action, *nodes, **keys):
    return {"learner": {"kind": "always", "action": action}, "nodes": nodes or None, **keys}


def play(agents, game="prisoners_dilemma", topology="pair", rounds=1, **keys):
    scenario = mas.Scenario(game=game, topology=topology, agents=agents, rounds=rounds, **keys)
    return mas.simulate(scenario, placement="local")


def table(results, name, agent=0):
    return results.tables[f"0/0/{agent}/{name}"]
