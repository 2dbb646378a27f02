"""Undirected simple graphs as compact arrays: generators, file readers and partitioning."""

from topologies.graph import Graph, GraphError

__all__ = ["Graph", "GraphError"]
