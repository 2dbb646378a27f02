"""Cutting a graph into shards with even work and few cut edges, at no more cost than the cut edges have."""

import math
from typing import Any

import numpy as np

from topologies.graph import Graph

SEARCH_SECONDS, METIS_SECONDS = 2e-7, 2e-6
"""About what each method takes for an edge."""
IMPORT_SECONDS = 0.2
METIS_EDGES = 10_000_000
"""METIS needs several times the memory that the run itself does."""
GOOD_CUT = 0.01
"""A share of the edges at which no better cut would be noticed."""
IMBALANCE = 1.05


def partition(graph: Graph, shards: int, cut_seconds: float = math.inf, node_work: int = 4) -> np.ndarray:
    """Each node's shard. A node's work is its degree plus `node_work`; a cut edge adds `cut_seconds` to the run.

    It starts from runs of consecutive nodes, which are free and suit lattices and rings. While the cut costs more than
    the next method would, it tries runs in breadth-first order, and then METIS.
    """
    work = np.where(graph.degrees > 0, graph.degrees + node_work, 0)
    best = _runs(work, shards)
    if shards == 1 or graph.side or graph.n < 8 * shards:
        return best
    edges, cut = len(graph.edges), cut_edges(graph, best)
    heaviest = max(np.bincount(best, work).max(), IMBALANCE * work.sum() / shards)
    for method, seconds in ((_breadth_first, SEARCH_SECONDS), (_metis, METIS_SECONDS)):
        # A better method spares about half of the cut edges.
        if cut <= GOOD_CUT * edges or cut / 2 * cut_seconds < IMPORT_SECONDS + seconds * edges:
            break
        if (owners := method(graph, work, shards)) is not None:
            new_cut = cut_edges(graph, owners)
            if new_cut < 0.9 * cut and np.bincount(owners, work).max() <= heaviest:
                best, cut = owners, new_cut
    return best


def cut_edges(graph: Graph, owners: np.ndarray) -> int:
    ends = owners[graph.edges]
    return int(np.count_nonzero(ends[:, 0] != ends[:, 1]))


def _runs(work: np.ndarray, shards: int) -> np.ndarray:
    """Each run takes an even share of what is left, so a hub that outweighs its share is spread over no others."""
    totals, owners = np.cumsum(work, dtype=np.int64), np.full(len(work), shards - 1, np.min_scalar_type(-shards))
    start = done = 0
    for shard in range(shards - 1):
        if start == len(work):
            break
        goal = done + (totals[-1] - done) // (shards - shard)
        last = max(int(np.searchsorted(totals, goal)), start)
        stop = max(last + bool(2 * (totals[last] - goal) <= work[last]), start + 1)
        owners[start:stop], start, done = shard, stop, totals[stop - 1]
    return owners


def _adjacency(graph: Graph) -> Any:
    from scipy.sparse import csr_array

    starts = np.searchsorted(graph.edges[:, 0], np.arange(graph.n + 1, dtype=np.int32)).astype(np.int32)
    upper = csr_array((np.ones(len(graph.edges), np.int8), graph.edges[:, 1].copy(), starts), (graph.n, graph.n))
    return upper + upper.T


def _breadth_first(graph: Graph, work: np.ndarray, shards: int) -> np.ndarray:
    """Component by component, and the largest from its rim, so that each run is a band."""
    from scipy.sparse.csgraph import breadth_first_order, connected_components

    adjacency = _adjacency(graph)
    component = connected_components(adjacency, connection="strong")[1]
    is_main = component == np.bincount(component).argmax()
    rim = breadth_first_order(adjacency, is_main.argmax(), return_predecessors=False)[-1]
    others = np.flatnonzero(~is_main)
    main = breadth_first_order(adjacency, rim, return_predecessors=False)
    order = np.concatenate([main, others[np.argsort(component[others], kind="stable")]])
    runs = _runs(work[order], shards)
    owners = np.empty_like(runs)
    owners[order] = runs
    return owners


def _metis(graph: Graph, work: np.ndarray, shards: int) -> np.ndarray | None:
    # With a hub near a whole shard's work, it can leave a side empty, and complains on standard output.
    if len(graph.edges) > METIS_EDGES or 4 * shards * int(work.max()) > work.sum():
        return None
    try:
        import pymetis
    except ImportError:  # It is not built for every platform.
        return None
    matrix, index = _adjacency(graph), pymetis.zero_copy_dtype()
    adjacency = pymetis.CSRAdjacency(matrix.indptr.astype(index), matrix.indices.astype(index))
    return np.array(pymetis.part_graph(shards, adjacency, vweights=work.astype(index)).vertex_part, np.int32)
