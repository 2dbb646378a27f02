"""Graphs from the objects in which Python programs hold them. None of their libraries is imported to tell them."""

from typing import Any

import numpy as np

from topologies.graph import Graph
from topologies.matrices import from_array, from_matrix


def _is_from(value: Any, package: str) -> bool:
    return any(f"{base.__module__}.".startswith(f"{package}.") for base in type(value).__mro__)


def _is_frame(value: Any) -> bool:
    return _is_from(value, "pandas") and hasattr(value, "columns")


def _is_edge_view(value: Any) -> bool:
    return _is_from(value, "networkx") and "Edge" in type(value).__name__


def is_graph(value: Any) -> bool:
    is_array = isinstance(value, np.ndarray) or _is_from(value, "scipy.sparse")
    return isinstance(value, Graph) or hasattr(value, "adj") or is_array or _is_frame(value) or _is_edge_view(value)


def as_graph(value: Any) -> Graph:
    """From a NetworkX graph or its edges, an array, a sparse matrix, a pandas frame, or pairs of labels."""
    if isinstance(value, Graph):
        return value
    if _is_frame(value):
        return from_frame(value)
    if hasattr(value, "adj"):
        return Graph.from_networkx(value)
    if isinstance(value, np.ndarray):
        return from_array(value)
    if _is_from(value, "scipy.sparse"):
        return from_matrix(value)
    return Graph.from_labels((edge[:2] for edge in value) if _is_edge_view(value) else value)


def from_frame(frame: Any, **keys: Any) -> Graph:
    """From a pandas frame in any layout of a table. The keys are those of a file, such as `layout` and `columns`."""
    from topologies.readers import read_frame

    return read_frame(frame, **keys)
