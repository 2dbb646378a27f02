"""Cutting a graph into shards."""

import numpy as np

from topologies.graph import Graph


def partition(graph: Graph, shards: int) -> np.ndarray:
    """Each node's shard: runs of consecutive nodes with even work."""
    work = np.cumsum(graph.degrees + 4, dtype=np.int64)
    return ((work - 1) * shards // work[-1]).astype(np.int32)
