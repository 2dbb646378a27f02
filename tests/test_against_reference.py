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
def graphs(draw, sizes):
    """Any shape, isolated nodes included, with a hub so that every example compiles to the same kernel."""
    n, seed = draw(st.integers(*sizes)), draw(st.integers(0, 1000))
    shapes = [nx.gnm_random_graph(n, draw(st.integers(0, 3 * n)), seed), nx.cycle_graph(n), nx.star_graph(n - 1)]
    graph = draw(st.sampled_from(shapes))
    graph.add_edges_from([(0, 1), (0, 2), (1, 2)])
    return graph


def groups(exploration, shaping, rates):
    learner = {"kind": st.just("q_learning"), "alpha": rates, "gamma": st.floats(0, 0.99)}
    rate = "epsilon" if exploration == "epsilon_greedy" else "temperature"
    extremes = st.sampled_from([0.0, 1.0]) if rate == "epsilon" else st.nothing()
    return st.fixed_dictionaries(
        {
            "learner": st.fixed_dictionaries(learner | {"initial": st.tuples(payoffs, payoffs)}),
            "exploration": st.fixed_dictionaries({"kind": st.just(exploration), rate: rates | extremes}),
            "shaping": st.fixed_dictionaries({"kind": st.just(shaping), "bonus": st.floats(0, 3)}),
        }
    )


PLAIN = groups("epsilon_greedy", "mutual_cooperation", shares)
COOLING = groups("boltzmann", "mutual_cooperation", decays | slopes)
ANY, SMALL, LARGER = (4, 40), (4, 8), (12, 40)
KINDS = {
    "sync": ("sync", "sum", ANY, PLAIN, PLAIN),
    "async": ("async", "sum", LARGER, PLAIN, PLAIN),
    "async, lockstep": ("async", "sum", SMALL, PLAIN, PLAIN),
    "sync, mixed": ("sync", "mean", ANY, COOLING, groups("epsilon_greedy", "system_cooperation", shares | slopes)),
    "async, mixed": ("async", "sum", LARGER, COOLING, PLAIN),
    "async, lockstep, mixed": ("async", "sum", SMALL, COOLING, PLAIN),
}


def assert_as_the_reference(results, settings, graph, group_of):
    """In the one recorded trial."""
    trial, edges = results.q.trial[0], sorted(tuple(sorted(edge)) for edge in graph.edges)
    metrics, q = reference.simulate(settings, edges, group_of, trial)
    assert {name: results.trials[name][trial] for name in metrics} == metrics
    assert {row.agent: [row.q_C, row.q_D] for row in results.q.itertuples()} == q


@pytest.mark.parametrize("kind", KINDS)
@given(data=st.data())
def test_kernels_equal_the_plain_simulation_however_they_are_cut(kind, data):
    schedule, combination, sizes, *strategies = KINDS[kind]
    graph = data.draw(graphs(sizes))
    some, rest = map(data.draw, strategies)
    chosen = {0} | data.draw(st.sets(st.sampled_from(range(2, len(graph))))) if "mixed" in kind else {0}
    trials = data.draw(st.sampled_from([16, 150, 600] if "lockstep" in kind else [1, 3, 150, 600]))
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

    assert_as_the_reference(results, settings, graph, {agent: some if agent in chosen else rest for agent in graph})

    owners = data.draw(st.lists(st.integers(0, 3), min_size=len(graph), max_size=len(graph)))
    assert_same(in_parts(scenario, owners), results)


@pytest.mark.parametrize(
    ("graph", "schedule", "rounds"),
    [
        *((nx.star_graph(degree), "sync", 30) for degree in (255, 256)),
        (nx.complete_graph(3), "sync", 60_000),
        (nx.complete_graph(4), "async", 10_000),
    ],
    ids=lambda case: str(case).partition("with ")[2] or case,
)
def test_byte_counts_do_not_overflow(graph, schedule, rounds):
    """Nearly all defect, so that counts grow as fast as they can between two collections."""
    group = {
        "learner": {"kind": "q_learning", "alpha": 0.01, "gamma": 0.9, "initial": (0.0, 5000.0)},
        "exploration": {"kind": "epsilon_greedy", "epsilon": 0.002},
        "shaping": {"kind": "mutual_cooperation", "bonus": 1.9},
    }
    game = {"kind": "two_by_two", "R": 3, "S": 0, "T": 5, "P": 1}
    settings = {
        "game": game,
        "schedule": schedule,
        "payoffs": "sum",
        "agents": {"all": group},
        "rounds": rounds,
        "seed": 1,
    }
    results = local(mas.Scenario(topology=graph, trials=20, record={"agents": 0}, **settings))
    assert_as_the_reference(results, settings, graph, dict.fromkeys(graph, group))
