"""Undirected simple graphs as compact arrays: generators, file readers and partitioning."""

from topologies.graph import Graph
from topologies.limits import GraphError
from topologies.objects import as_graph, from_frame

__all__ = ["Graph", "GraphError", "as_graph", "from_frame"]
