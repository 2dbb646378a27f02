"""Cutting a graph changes no number."""

import networkx as nx
import numpy as np
import pytest
from helpers import assert_same, in_parts, local, triangle
from hypothesis import given
from hypothesis import strategies as st

import mas
from mas.engine.plan.shards import cut
from mas.engine.plan.study import Study
from mas.errors import BadInput
from topologies import Graph, random_graphs, regular
from topologies.partition import cut_edges, partition

SCHEDULES = pytest.mark.parametrize("schedule", ["sync", "async"])
ISLANDS = nx.disjoint_union_all([nx.empty_graph(2), nx.star_graph(6), nx.cycle_graph(4), nx.empty_graph(1)])


@st.composite
def graphs_with_owners(draw):
    n, seed = draw(st.integers(5, 40)), draw(st.integers(0, 1000))
    graphs = [
        random_graphs.erdos_renyi(n, 1.2, seed),  # Several components, and isolated nodes.
        random_graphs.barabasi_albert(n, 2, seed),
        random_graphs.watts_strogatz(n, 4, 0.3, seed),
        regular.star(n),
    ]
    return draw(st.sampled_from(graphs)), np.random.default_rng(seed).integers(draw(st.integers(2, 7)), size=n)


@SCHEDULES
@given(graphs_with_owners())
def test_any_partition_gives_the_numbers_of_the_whole(schedule, case):
    graph, owners = case
    scenario = triangle(topology=graph, schedule=schedule, rounds=12, trials=3)
    assert_same(in_parts(scenario, owners), local(scenario))


@SCHEDULES
@pytest.mark.parametrize(
    ("overrides", "actors"),
    [
        ({"topology": ISLANDS}, 3),
        ({"topology": {"kind": "path", "n": 3}}, 5),
        (
            {
                "topology": {"kind": "barabasi_albert", "n": 60, "m": 2, "resample": "per_trial"},
                "sweep": {"topology.n": [30, 60], "agents.learners.shaping.bonus": [0.5, 1.9]},
            },
            2,
        ),
    ],
    ids=["islands", "more actors than agents", "sweep of resampled graphs"],
)
def test_shards_on_ray_give_the_local_numbers(cluster, schedule, overrides, actors):
    scenario = triangle(schedule=schedule, rounds=30, trials=3, **overrides)
    assert_same(mas.simulate(scenario, placement="shards", actors=actors), local(scenario))


@pytest.mark.parametrize("shards", [2, 9], ids=["whole shards are shown", "only borders are"])
def test_actions_that_travel_as_bits_arrive_the_same(shards):
    scenario = triangle(topology={"kind": "random_regular", "n": 9001, "degree": 2}, rounds=8, trials=41)
    assert_same(in_parts(scenario, np.arange(9001) % shards), local(scenario))


def test_per_agent_refuses_a_large_graph_and_names_shards():
    with pytest.raises(BadInput, match="use shards"):
        mas.simulate(triangle(topology={"kind": "lattice", "side": 100}), placement="per-agent")


def test_a_shard_holds_only_its_rows_and_the_two_beside_them():
    population = Study(triangle(topology={"kind": "lattice", "side": 20})).population(0)
    for part in cut(population, partition(population.graph, 4)):
        # Five rows of 20; each row has 20 edges within it, and six sets of 20 lie between rows.
        assert (len(part.slots), len(part.degrees), len(part.edges)) == (100, 140, 220)


def shuffled(graph):
    return Graph.from_pairs(graph.n, np.random.default_rng(0).permutation(graph.n)[graph.edges])


@pytest.mark.parametrize("shards", [2, 3, 8])
@pytest.mark.parametrize("cut_seconds", [0, 1])
def test_work_is_even_with_hubs(shards, cut_seconds):
    graph = random_graphs.barabasi_albert(5000, 3, 1)
    work = np.bincount(partition(graph, shards, cut_seconds), graph.degrees + 4, shards)
    assert work.max() <= 1.05 * work.mean()


def test_a_hub_that_outweighs_its_share_has_a_shard_to_itself():
    # The hub's 1,003 is more than an eighth of 5,998, and the 999 leaves are left for seven shards.
    sizes = np.bincount(partition(regular.star(1000), 8))
    assert sizes[0] == 1
    assert set(sizes[1:]) == {142, 143}


def test_a_good_cut_is_sought_only_where_it_pays():
    graph = shuffled(regular.lattice(60))
    # Two straight cuts halve a torus.
    assert cut_edges(graph, partition(graph, 2, cut_seconds=1)) <= 1.5 * 2 * 60
    assert (np.diff(partition(graph, 2, cut_seconds=1e-6)) >= 0).all()


def test_communities_stay_together():
    graph = shuffled(Graph.from_networkx(nx.ring_of_cliques(8, 30)))
    assert cut_edges(graph, partition(graph, 4)) == 4


def test_the_lattice_reaches_the_reference_share_after_200_rounds():
    scenario = mas.load("ipd_lattice", {"rounds": 200, "measure": {"from_round": 200}, "record.trials": 0})
    # Neighbours are alike, so the standard error is taken as twice that of a million independent agents.
    assert local(scenario).summary.prefer_cooperation[0] == pytest.approx(0.449, abs=4 * 0.001 + 0.0005)
