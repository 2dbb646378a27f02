"""Where to draw the agents of a graph, within the unit circle."""

from dataclasses import dataclass

import numpy as np

from mas.report.style import NothingToDraw
from mas.results.results import Results

MOST_ON_A_CIRCLE = 8
MOST_ON_SPRINGS = 499
"""From 500 nodes NetworkX changes to a method that takes seconds."""
MOST_EDGES = 5000
MOST_IN_A_DISC = 10_000
LARGEST_SIDE = 1000
ABSENT = 255
"""In `frames`, the action of an agent without neighbours."""


@dataclass
class Scene:
    """What is drawn of `results.frames`."""

    actions: np.ndarray
    """[frame, agent], or for a lattice [frame, row, column]."""
    agents: np.ndarray | None = None
    positions: np.ndarray | None = None
    edges: np.ndarray | None = None
    radii: np.ndarray | None = None
    explanation: str = ""


def scene(results: Results) -> Scene:
    if not (frames := results.frames):
        raise NothingToDraw("no trial of a network was recorded")
    actions, side, edges = frames["actions"], int(frames["side"]), frames["edges"]
    if side:
        corner = f" Only its top left {LARGEST_SIDE:,} × {LARGEST_SIDE:,} are drawn." * (side > LARGEST_SIDE)
        squares = actions.reshape(-1, side, side)[:, :LARGEST_SIDE, :LARGEST_SIDE]
        return Scene(squares, explanation=f"Each square is an agent of the {side:,} × {side:,} lattice.{corner}")
    n = actions.shape[1]
    degrees = results.agents["degree"].to_numpy()[:n]
    if n <= MOST_ON_SPRINGS and 0 < len(edges) <= MOST_EDGES:
        return Scene(actions, np.arange(n), positions(n, edges), edges, radii(degrees))
    step = -(-n // MOST_IN_A_DISC)
    agents = np.argsort(-degrees, kind="stable")[::step]
    order = "the more neighbours, the nearer the centre" if np.ptp(degrees) else "in order from the centre"
    explanation = f"A dot for {'each agent' if step == 1 else f'one agent in {step:,}'}, {order}; no edges are drawn."
    sizes = np.full(len(agents), (0.8 if len(agents) < 3000 else 1.1) / np.sqrt(len(agents)))
    return Scene(actions[:, agents], agents, _disc(len(agents)), edges[:0], sizes, explanation)


def positions(n: int, edges: np.ndarray) -> np.ndarray:
    if n <= MOST_ON_A_CIRCLE:
        angles = np.pi / 2 + np.pi / n * (n % 2 == 0) - 2 * np.pi * np.arange(n) / n
        return 0.8 * np.column_stack([np.cos(angles), np.sin(angles)])
    import networkx as nx

    graph = nx.empty_graph(n)
    graph.add_edges_from(edges.tolist())
    # Springs alone leave rings and grids twisted, and push separate components far apart.
    start = nx.kamada_kawai_layout(graph) if n <= 150 and nx.is_connected(graph) else None
    points = np.array(list((start or nx.spring_layout(graph, seed=0)).values()))
    points -= points.mean(axis=0)
    distances = np.hypot(*points.T)
    return 0.92 * points / np.maximum(distances, np.quantile(distances, 1 if start else 0.9))[:, None]


def radii(degrees: np.ndarray) -> np.ndarray:
    if len(degrees) <= MOST_ON_A_CIRCLE:
        return np.full(len(degrees), 0.17)
    return 0.33 / np.sqrt(len(degrees)) * np.clip(np.cbrt(degrees / degrees.mean()), 0.7, 2)


def _disc(count: int) -> np.ndarray:
    """Evenly filled from the centre outwards, as a sunflower is."""
    index = np.arange(count)
    angles = index * np.pi * (3 - np.sqrt(5))
    return 0.97 * np.sqrt((index + 0.5) / count)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
