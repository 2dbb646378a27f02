"""The four classic random graphs. Each draws many edges at once, and then draws again for those that clash."""

import numpy as np

from topologies.codes import are_new, decode, distinct, encode, merge
from topologies.graph import Graph
from topologies.limits import GraphError, check_size
from topologies.regular import complete, ring_ends
from topologies.stream import Stream

REWIRING_TRIES = 100


def erdos_renyi(n: int, mean_degree: float, seed: int) -> Graph:
    """G(n, M): every graph with n × mean_degree / 2 edges is equally likely."""
    if mean_degree > n - 1:
        raise GraphError(f"mean_degree must be at most n - 1 ({n - 1:,}), but is {mean_degree:g}")
    check_size(n, 0)
    wanted, possible = round(n * mean_degree / 2), n * (n - 1) // 2
    check_size(n, wanted)
    stream, codes, count = Stream(seed), np.empty(0, np.int64), min(wanted, possible - wanted)
    while missing := count - len(codes):
        drawn = np.sort(encode(stream.below(n, missing), stream.below(n, missing)))
        codes = merge(codes, drawn[are_new(drawn, codes)])
    return Graph(n, decode(codes)) if count == wanted else _complement(n, codes)


def random_regular(n: int, degree: int, seed: int) -> Graph:
    """Pairs the nodes' ends at random. The ends of loops and repeats are paired anew, with those of some good edges."""
    if degree >= n:
        raise GraphError(f"degree must be below n ({n:,}), but is {degree:,}")
    if n * degree % 2:
        raise GraphError(f"n × degree must be even, since an edge has two ends, but is {n:,} × {degree:,}")
    check_size(n, n * degree // 2)
    stream, codes, sparse_degree = Stream(seed), np.empty(0, np.int64), min(degree, n - 1 - degree)
    ends = np.repeat(np.arange(n, dtype=np.int32), sparse_degree)
    while len(ends):
        drawn = np.sort(encode(*stream.shuffled(ends).reshape(-1, 2).T))
        fits = are_new(drawn, codes)
        codes, undone = merge(codes, drawn[fits]), drawn[~fits]
        if len(undone) and len(codes):
            # The leftover ends may have no valid pairing among themselves.
            places = distinct(stream.below(len(codes), len(undone) // 4 + 1))
            codes, undone = np.delete(codes, places), np.concatenate([undone, codes[places]])
        ends = decode(undone).ravel()
    return Graph(n, decode(codes)) if sparse_degree == degree else _complement(n, codes)


def _complement(n: int, codes: np.ndarray) -> Graph:
    """A dense graph is drawn by its missing edges, which seldom clash."""
    edges = complete(n).edges
    return Graph(n, np.delete(edges, np.searchsorted(encode(*edges.T), codes), axis=0))


def watts_strogatz(n: int, k: int, p: float, seed: int) -> Graph:
    """With probability p an edge of a ring keeps its first end and moves the other to a node not yet joined to it."""
    first, second = ring_ends(n, k)
    stream, codes = Stream(seed), np.sort(encode(first, second))
    moves = stream.chance(p, len(first))
    first, second = first[moves], second[moves]
    # In an almost complete graph, an edge may have nowhere to go.
    for _ in range(REWIRING_TRIES):
        if not len(first):
            break
        drawn = encode(first, stream.below(n, len(first)))
        order = np.argsort(drawn, kind="stable")
        order = order[are_new(drawn[order], codes)]
        left = np.searchsorted(codes, np.sort(encode(first[order], second[order])))
        codes = merge(np.delete(codes, left), drawn[order])
        first, second = np.delete(first, order), np.delete(second, order)
    return Graph(n, decode(codes))


def barabasi_albert(n: int, m: int, seed: int) -> Graph:
    """From a star of m + 1 nodes, each new node joins m different earlier ones, chosen in proportion to degree."""
    if m >= n:
        raise GraphError(f"m must be below n ({n:,}), but is {m:,}")
    check_size(n, m * (n - m))
    stream, targets, is_done = Stream(seed), np.zeros((n - m, m), np.int32), np.zeros(n - m, bool)
    targets[0], is_done[0], start = np.arange(m), True, 1
    while start < n - m:
        # Few enough new nodes that most of them choose no edge of another.
        stop = min(start + max(min(start, 2**17) // m, 1), n - m)
        _attach(np.arange(start, stop), targets, is_done, stream)
        start = stop
    return Graph.from_codes(n, encode(np.arange(m, n, dtype=np.int32)[:, None], targets))


def _attach(rows: np.ndarray, targets: np.ndarray, is_done: np.ndarray, stream: Stream) -> None:
    """Row r holds the targets of node m + r. A random end of an earlier edge is a node in proportion to degree."""
    m = targets.shape[1]
    ends = stream.below(np.repeat(2 * m * rows, m), len(rows) * m).reshape(-1, m)
    while len(rows):
        makers = ends // (2 * m)
        is_ready = is_done[makers].all(axis=1)
        nodes = np.where(ends & 1, m + makers, targets.take(ends >> 1))
        # Repeats come to lie side by side. Which of their ends stays makes no difference: it is the same node.
        both = np.sort(nodes.astype(np.int64) << 32 | ends)
        nodes, ends = both >> 32, both & 0xFFFFFFFF
        repeats = (nodes[:, 1:] == nodes[:, :-1]) & is_ready[:, None]
        row, column = np.nonzero(repeats)
        ends[row, column + 1] = stream.below(2 * m * rows[row], len(row))
        is_ready[row] = False
        targets[rows[is_ready]], is_done[rows[is_ready]] = nodes[is_ready], True
        rows, ends = rows[~is_ready], ends[~is_ready]
