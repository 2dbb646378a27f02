"""GraphML, by NetworkX."""

from xml.etree import ElementTree

import networkx as nx

from topologies.graph import DIRECTIONS, WEIGHTS, Graph
from topologies.readers.source import Source
from topologies.readers.through_networkx import labelled, parsed, prune, typed, xml_root

OPTIONS = ("encoding", "label")


def read(source: Source) -> Graph:
    root = xml_root(source)
    if len(graphs := root.findall("graph")) != 1:
        raise source.error(f"must hold one GraphML graph, but holds {len(graphs)}")
    top, keys = graphs[0], {key.get("id"): key.get("attr.name", "") for key in root.iter("key")}
    is_directed = any(edge.get("directed", top.get("edgedefault")) in ("true", "directed") for edge in top.iter("edge"))
    weights = (data.text for edge in top.iter("edge") for data in edge if keys.get(data.get("key")) == "weight")
    notes = [DIRECTIONS] * is_directed + [WEIGHTS] * any(weight not in ("1", "1.0") for weight in weights)
    # Nodes may hold graphs of their own, whose nodes and edges belong to the whole.
    top[:] = [element for tag in ("node", "edge", "hyperedge") for element in top.iter(tag)]
    own = {
        key.get("id"): key
        for key in root.iter("key")
        if key.get("for", "all") in ("node", "all") and key.get("attr.name")
    }
    defaults = {name: key.findtext("default") for name, key in own.items()}
    records = {
        node.get("id"): {
            keys[key]: text
            for key, text in (defaults | {data.get("key"): data.text for data in node}).items()
            if key in own
        }
        for node in top.iter("node")
    }
    prune(top, lambda child: child.tag in ("node", "edge", "hyperedge"))
    root[:] = [top]
    for edge in top.iter("edge"):
        edge.attrib = {end: edge.attrib[end] for end in ("source", "target")}
    for node in top.iter("node"):
        node.attrib = {"id": node.attrib["id"]}
    top.attrib, root.attrib = {"edgedefault": "undirected"}, {"xmlns": "http://graphml.graphdrawing.org/xmlns"}
    graph = parsed(source, lambda: nx.parse_graphml(ElementTree.tostring(root), force_multigraph=True))
    nx.set_node_attributes(graph, records)
    types = {keys[name]: key.get("attr.type", "string") for name, key in own.items()}
    return typed(labelled(graph, source, "id"), types).noting(*notes)
