"""The five graphs of Suzuki and Arai's experiments."""

from topologies.graph import Graph

_EDGES = {
    "pair": [(0, 1)],
    "triangle": [(0, 1), (0, 2), (1, 2)],
    "ring4": [(0, 1), (1, 2), (2, 3), (0, 3)],
    "diamond": [(0, 1), (1, 2), (2, 3), (0, 3), (0, 2)],
    "complete4": [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)],
}


def paper_graph(name: str) -> Graph:
    return Graph.from_pairs(max(map(max, _EDGES[name])) + 1, _EDGES[name])
