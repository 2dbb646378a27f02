"""Undirected simple graphs as compact arrays: generators, file readers and partitioning."""

from topologies.graph import Graph
from topologies.limits import GraphError

__all__ = ["Graph", "GraphError"]
