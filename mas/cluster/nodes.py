"""Which nodes of a cluster can take actors, and how many each gets."""

import heapq
import time
from collections.abc import Callable
from typing import NamedTuple

import ray
from ray._private.state import available_resources_per_node
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from mas.errors import RunFailed

FREE_SECONDS = 5.0
ANSWER_SECONDS = 20.0


class Node(NamedTuple):
    id: str
    host: str
    cpus: float
    """Free, like `memory`."""
    memory: int


def free_cpus() -> dict[str, float]:
    return {node: free.get("CPU", 0) for node, free in available_resources_per_node().items()}


def own_node() -> Node:
    """The only node of an embedded cluster, all of which is this run's."""
    (node,) = ray.nodes()
    return Node(node["NodeID"], node["NodeManagerAddress"], node["Resources"]["CPU"], int(node["Resources"]["memory"]))


def usable_nodes() -> list[Node]:
    """The live nodes with a free CPU. Raises `RunFailed` if there are none, or if one cannot run this package."""
    deadline = time.monotonic() + FREE_SECONDS
    while not (nodes := _free_nodes()):
        if time.monotonic() > deadline:
            raise RunFailed(
                f"None of the cluster's {ray.cluster_resources().get('CPU', 0):.0f} CPUs is free. "
                "Wait for its other jobs to end (`ray status` shows the load), or add a node."
            )
        time.sleep(0.1)
    return _answering(nodes)


def _free_nodes() -> list[Node]:
    hosts = {node["NodeID"]: node["NodeManagerAddress"] for node in ray.nodes() if node["Alive"]}
    return [
        Node(node, hosts[node], free["CPU"], int(free.get("memory", 0) + free.get("object_store_memory", 0)))
        for node, free in sorted(available_resources_per_node().items())
        if node in hosts and free.get("CPU", 0) >= 1
    ]


def _edition_reader() -> Callable[[], str | None]:
    """The function is an inner one so that it travels whole, and runs where this package is missing."""

    def edition() -> str | None:
        import zlib
        from pathlib import Path

        try:
            import mas
        except ImportError:
            return None
        package = Path(mas.__file__).parent
        sources = sorted(path for name in ("cluster", "engine", "rules") for path in (package / name).rglob("*.py"))
        return f"{mas.__version__} (sources {zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x})"

    return edition


def _answering(nodes: list[Node]) -> list[Node]:
    """Leaves out a node that has died before Ray has noticed."""
    edition = _edition_reader()
    ask, ours = ray.remote(num_cpus=0, max_retries=0)(edition), edition()
    answers = {
        ask.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node.id, soft=False)).remote(): node
        for node in nodes
    }
    usable, silent, deadline = [], list(answers), time.monotonic() + ANSWER_SECONDS
    while silent and (left := deadline - time.monotonic()) > 0:
        answered, silent = ray.wait(silent, timeout=left)
        if not answered:
            break
        (answer,) = answered
        try:
            theirs = ray.get(answer)
        except ray.exceptions.RayError:
            continue
        if theirs != ours:
            has = f"has mas {theirs}" if theirs else "cannot import mas"
            raise RunFailed(
                f"The node {answers[answer].host} {has}, but this is mas {ours}. "
                "Install the same on every node, in the environment that runs `ray start`."
            )
        usable.append(answers[answer])
    if not usable:
        raise RunFailed(f"No node with a free CPU answered within {ANSWER_SECONDS:.0f} s; check `ray status`.")
    return usable


def spread(actors: int, nodes: list[Node]) -> list[Node]:
    """Each actor's node: one for each node first, then in proportion to free CPUs. A node's actors are consecutive."""
    turns = ((taken / node.cpus, -node.cpus, node) for node in nodes for taken in range(actors))
    return sorted(node for *_, node in heapq.nsmallest(actors, turns))
