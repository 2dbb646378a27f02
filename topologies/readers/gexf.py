"""GEXF, by NetworkX."""

import io
from xml.etree import ElementTree

import networkx as nx

from topologies.graph import DIRECTIONS, Graph
from topologies.readers.source import Source
from topologies.readers.through_networkx import labelled, parsed, prune, typed, xml_root

OPTIONS = ("encoding", "label")


def read(source: Source) -> Graph:
    root = xml_root(source)
    if (top := root.find("graph")) is None:
        raise source.error("holds no GEXF graph")
    is_directed = any(edge.get("type", top.get("defaultedgetype")) == "directed" for edge in top.iter("edge"))
    notes = [DIRECTIONS] * is_directed + ["times were ignored"] * (top.get("mode") == "dynamic")
    declared = {key.get("id"): key for key in top.iterfind("attributes[@class='node']/attribute")}
    titles = {name: key.get("title", name or "") for name, key in declared.items()}
    defaults = {name: key.findtext("default") for name, key in declared.items()}
    records = {}
    for node in top.iter("node"):
        values = {
            value.get("for", value.get("id")): value.get("value") for value in node.iterfind("attvalues/attvalue")
        }
        records[node.get("id")] = {
            titles[name]: text
            for name, text in (defaults | values).items()
            if name in titles and titles[name] != "label"
        }
    prune(root, lambda child: child.tag in ("graph", "nodes", "node", "edges", "edge"))
    for tag, kept in (("node", ("id", "label")), ("edge", ("source", "target", "weight"))):
        for element in top.iter(tag):
            element.attrib = {name: element.attrib[name] for name in kept if name in element.attrib}
    top.attrib, root.attrib = {}, {"xmlns": "http://www.gexf.net/1.2draft", "version": "1.2"}
    graph = parsed(source, lambda: nx.read_gexf(io.BytesIO(ElementTree.tostring(root))))
    nx.set_node_attributes(graph, records)
    types = {titles[name]: key.get("type", "string") for name, key in declared.items()}
    return typed(labelled(graph, source, "id"), types).noting(*notes)
