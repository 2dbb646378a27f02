"""GEXF, by NetworkX."""

import io
from xml.etree import ElementTree

import networkx as nx

from topologies.graph import DIRECTIONS, Graph
from topologies.readers.source import Source
from topologies.readers.through_networkx import Attribute, parsed, prune, with_attributes, xml_root

OPTIONS = ("encoding", "label")


def read(source: Source) -> Graph:
    root = xml_root(source)
    if (top := root.find("graph")) is None:
        raise source.error("holds no GEXF graph")
    is_directed = any(edge.get("type", top.get("defaultedgetype")) == "directed" for edge in top.iter("edge"))
    notes = [DIRECTIONS] * is_directed + ["times were ignored"] * (top.get("mode") == "dynamic")
    declared = {
        key.get("id"): Attribute(key.attrib["title"], key.get("type", "string"), key.findtext("default"))
        for key in top.iterfind("attributes[@class='node']/attribute")
        if key.get("title", "label") != "label"  # A node has a label of its own.
    }
    values = {
        node.get("id"): {item.get("for", item.get("id")): item.get("value") for item in node.iterfind("*/attvalue")}
        for node in top.iter("node")
    }
    prune(root, lambda child: child.tag in ("graph", "nodes", "node", "edges", "edge"))
    for tag, kept in (("node", ("id", "label")), ("edge", ("source", "target", "weight"))):
        for element in top.iter(tag):
            element.attrib = {name: element.attrib[name] for name in kept if name in element.attrib}
    top.attrib, root.attrib = {}, {"xmlns": "http://www.gexf.net/1.2draft", "version": "1.2"}
    graph = parsed(source, lambda: nx.read_gexf(io.BytesIO(ElementTree.tostring(root))))
    return with_attributes(graph, source, declared, values).noting(*notes)
