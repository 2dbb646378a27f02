"""Cytoscape's SIF: on each line a node, a relation, and the nodes that it ties the first to."""

from itertools import islice

from topologies.graph import Graph
from topologies.readers.source import Source
from topologies.readers.tables.numbering import number_labels

OPTIONS = ("encoding", "relation")


def read(source: Source) -> Graph:
    text, rows = source.text(), []
    separator = "\t" if "\t" in text else None
    for number, line in enumerate(text.split("\n"), 1):
        row = [field.strip() for field in line.split(separator) if field.strip()]
        if len(row) == 2:
            raise source.error(f'"{line:.80}" is neither one node, nor a node, a relation and further nodes', number)
        rows += [row] if row else []
    wanted = source.relations(dict.fromkeys(row[1] for row in rows if len(row) > 1))
    if not rows:
        raise source.error("has no edges")
    names, numbers = number_labels([node for row in rows for node in (row[0], *row[2:])])
    nodes, pairs = iter(numbers.tolist()), []
    for row in rows:
        first, *others = islice(nodes, len(row[2:]) + 1)
        pairs += [(first, other) for other in others if row[1] in wanted]
    return Graph.from_pairs(len(names), pairs, names)
