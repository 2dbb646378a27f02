"""GraphML, by NetworkX."""

from xml.etree import ElementTree

import networkx as nx

from topologies.graph import DIRECTIONS, WEIGHTS, Graph
from topologies.readers.source import Source
from topologies.readers.through_networkx import Attribute, parsed, prune, with_attributes, xml_root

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
    declared = {
        key.get("id"): Attribute(key.attrib["attr.name"], key.get("attr.type", "string"), key.findtext("default"))
        for key in root.iter("key")
        if key.get("for", "all") in ("node", "all") and key.get("attr.name")
    }
    values = {node.get("id"): {data.get("key"): data.text for data in node} for node in top.iter("node")}
    prune(top, lambda child: child.tag in ("node", "edge", "hyperedge"))
    root[:] = [top]
    for edge in top.iter("edge"):
        edge.attrib = {end: edge.attrib[end] for end in ("source", "target")}
    for node in top.iter("node"):
        node.attrib = {"id": node.attrib["id"]}
    top.attrib, root.attrib = {"edgedefault": "undirected"}, {"xmlns": "http://graphml.graphdrawing.org/xmlns"}
    graph = parsed(source, lambda: nx.parse_graphml(ElementTree.tostring(root), force_multigraph=True))
    return with_attributes(graph, source, declared, values).noting(*notes)
