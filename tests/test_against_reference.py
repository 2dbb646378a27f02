"""The kernels agree bit for bit with tests/reference.py, whole or cut into blocks."""

import networkx as nx
import pytest
import reference
from helpers import assert_same, in_parts, local
from hypothesis import given
from hypothesis import strategies as st

import mas

shares = st.floats(0.01, 1)
# Quarters, so that a sum of payoffs is exact in any order.
payoffs = st.integers(-8, 24).map(lambda quarters: quarters / 4)
decays = st.fixed_dictionaries({"start": shares, "decay": st.floats(0.8, 1), "min": st.just(0.01)})
slopes = st.fixed_dictionaries({"start": shares, "end": shares, "over": st.integers(1, 30)})


@st.composite
def graphs(draw):
    """Any shape, isolated nodes included, with a hub so that every example compiles to the same kernel."""
    n, seed = draw(st.integers(4, 40)), draw(st.integers(0, 1000))
    shapes = [nx.gnm_random_graph(n, draw(st.integers(0, 3 * n)), seed), nx.cycle_graph(n), nx.star_graph(n - 1)]
    graph = draw(st.sampled_from(shapes))
    graph.add_edges_from([(0, 1), (0, 2), (1, 2)])
    return graph


def groups(exploration, shaping, rates):
    learner = {"kind": st.just("q_learning"), "alpha": rates, "gamma": st.floats(0, 0.99)}
    rate = "epsilon" if exploration == "epsilon_greedy" else "temperature"
    return st.fixed_dictionaries(
        {
            "learner": st.fixed_dictionaries(learner | {"initial": st.tuples(payoffs, payoffs)}),
            "exploration": st.fixed_dictionaries({"kind": st.just(exploration), rate: rates}),
            "shaping": st.fixed_dictionaries({"kind": st.just(shaping), "bonus": st.floats(0, 3)}),
        }
    )


PLAIN = groups("epsilon_greedy", "mutual_cooperation", shares)
DESIGNS = {
    "sync": ("sync", "sum", PLAIN, PLAIN),
    "async": ("async", "sum", PLAIN, PLAIN),
    "sync, mixed": (
        "sync",
        "mean",
        groups("boltzmann", "mutual_cooperation", decays | slopes),
        groups("epsilon_greedy", "system_cooperation", shares | slopes),
    ),
    "async, mixed": ("async", "sum", groups("boltzmann", "mutual_cooperation", decays | slopes), PLAIN),
}


@pytest.mark.parametrize("design", DESIGNS)
@given(graph=graphs(), data=st.data())
def test_kernels_equal_the_plain_simulation_however_they_are_cut(design, graph, data):
    schedule, combination, *strategies = DESIGNS[design]
    some, rest = map(data.draw, strategies)
    chosen = {0} | data.draw(st.sets(st.sampled_from(range(2, len(graph))))) if "mixed" in design else {0}
    trials = data.draw(st.sampled_from([1, 3, 150, 300]))
    checked = data.draw(st.integers(0, trials - 1))
    settings = {
        "game": {"kind": "two_by_two", **{name: data.draw(payoffs) for name in "RSTP"}},
        "schedule": schedule,
        "payoffs": combination,
        "agents": {"some": some | {"nodes": sorted(chosen)}, "rest": rest},
        "rounds": 25,
        "seed": data.draw(st.integers(0, 2**63 - 1)),
    }
    scenario = mas.Scenario(topology=graph, trials=trials, record={"trials": [checked]}, **settings)
    results = local(scenario)

    edges = sorted(tuple(sorted(edge)) for edge in graph.edges)
    group_of = {agent: some if agent in chosen else rest for agent in graph}
    metrics, q = reference.simulate(settings, edges, group_of, checked)
    assert {name: results.trials[name][checked] for name in metrics} == metrics
    assert {row.agent: [row.q_C, row.q_D] for row in results.q.itertuples()} == q

    owners = data.draw(st.lists(st.integers(0, 3), min_size=len(graph), max_size=len(graph)))
    assert_same(in_parts(scenario, owners), results)
