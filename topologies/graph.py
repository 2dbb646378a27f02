"""The one form that every graph takes, however it was supplied."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]*")


class GraphError(ValueError):
    """A graph that cannot be built or read. The message names the cause."""


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Nodes are numbered by sorted label, and edges by sorted ends."""

    n: int
    edges: np.ndarray
    """int32 rows (low, high), ascending, without repeats."""
    names: np.ndarray | None = None
    """Each node's label, or None where the labels are 0 to n - 1."""
    notes: tuple[str, ...] = ()
    """What was done to make the input a simple undirected graph."""
    side: int | None = None
    """Of a square lattice, whose nodes are numbered row by row."""

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.bincount(self.edges.ravel(), minlength=self.n).astype(np.int32)

    @property
    def labels(self) -> np.ndarray:
        return np.arange(self.n) if self.names is None else self.names

    def find(self, labels: Sequence[object]) -> np.ndarray:
        """The number of the node with each label, or -1 where there is none."""
        numbers = {str(label): number for number, label in enumerate(self.labels.tolist())}
        return np.array([numbers.get(str(label), -1) for label in labels], np.int64)

    @classmethod
    def from_pairs(cls, n: int, pairs: Any, names: np.ndarray | None = None) -> "Graph":
        """From pairs of node numbers in any order, dropping self-loops and repeats."""
        ends = np.sort(np.asarray(pairs, np.int32).reshape(-1, 2), axis=1)
        return cls(n, np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0), names)

    @classmethod
    def from_labels(cls, pairs: Iterable[Sequence[object]], nodes: Iterable[object] = ()) -> "Graph":
        """From pairs of labels, and the labels of any nodes without edges."""
        ends = [str(label) for pair in pairs for label in pair]
        labels = {*ends, *map(str, nodes)}
        names = sorted(labels, key=int) if all(map(PLAIN_INTEGER.fullmatch, labels)) else sorted(labels)
        numbers = {name: number for number, name in enumerate(names)}
        return cls.from_pairs(len(names), [numbers[end] for end in ends], np.array(names, object))

    @classmethod
    def from_networkx(cls, graph: Any) -> "Graph":
        return cls.from_labels(graph.edges(), graph.nodes)
