"""Small results of every shape, shared by the report's tests."""

from functools import cache

import networkx as nx
from helpers import local, triangle

import mas

ALPHA, GAMMA = "agents.learners.learner.alpha", "agents.learners.learner.gamma"
BONUS, SHAPING = "agents.learners.shaping.bonus", "agents.learners.shaping.kind"
HOSTILE = r"""</script><script>document.title="run"</script><img src=x onerror=alert(1)> $\frac{a$ & {{ 7*7 }}"""
LABELS = ("$x^{$", "<b>B</b>", "_漢\\$")


@cache
def single():
    return local(triangle(rounds=400, trials=30, record={"trials": 3, "every": 1}))


@cache
def four_paths():
    sweep = {"topology": ["pair", "triangle"], GAMMA: [0.5, 0.9], BONUS: [0, 1, 1.9], ALPHA: [0.1, 0.2, 0.3, 0.6]}
    return local(triangle(sweep=sweep))


@cache
def lattice():
    return local(triangle(topology={"kind": "lattice", "side": 12}, trials=1))


@cache
def hubs():
    return local(triangle(topology={"kind": "barabasi_albert", "n": 60, "m": 2}, trials=2))


@cache
def members():
    """Four components, one of them a lone agent."""
    graph = nx.disjoint_union_all([nx.karate_club_graph(), nx.cycle_graph(9), nx.path_graph(5), nx.empty_graph(1)])
    return local(triangle(topology=nx.relabel_nodes(graph, "member_{} 🙂".format), trials=1))


@cache
def soccer():
    return local(mas.load("soccer", {"rounds": 20_000, "trials": 3, "evaluate": {"games": 50}}))


@cache
def hostile():
    """With a user's text wherever a scenario takes some."""
    a, b, c = LABELS
    group = triangle().agents["learners"]
    cases = {"cases": {HOSTILE: {"seed": 1}, "$5 or $6": {"seed": 2}, "_=1+1": {"seed": 3}}}
    return local(
        triangle(
            description=HOSTILE,
            topology={"kind": "edges", "edges": [[a, b], [b, c], [a, c]]},
            agents={a: group.model_copy(update={"nodes": (a,)}), b: group},
            sweep={"$why^{$ <i>": cases},
        )
    )


def figure_names(folder):
    names = {path.stem for path in (folder / "figures").glob("*.svg")}
    assert names == {path.stem for path in (folder / "figures").glob("*.png")}
    return names
