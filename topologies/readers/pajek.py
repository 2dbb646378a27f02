"""Pajek. NetworkX's reader takes only the plainest form of it: no lists, two modes or relations."""

import re

import networkx as nx

from topologies.graph import DIRECTIONS, WEIGHTS, Graph
from topologies.limits import check_size
from topologies.readers.source import Source
from topologies.readers.tables.fields import NUMBER
from topologies.readers.through_networkx import labelled

OPTIONS = ("encoding", "label", "relation")
MAX_VERTICES = 5_000_000
_EDGE_SECTIONS = ("*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix")
_VERTEX = re.compile(r'\s*\d+\s*(?:"([^"]*)"|([^\s"]\S*)|$)')

Section = tuple[list[str], list[tuple[int, str]]]
"""The words of its heading, and its lines with their numbers."""


def read(source: Source) -> Graph:
    (heading, vertices), *sections = _sections(source)
    if len(heading) < 2 or not heading[1].isdecimal():
        raise source.error("is damaged: *Vertices is not followed by their number")
    if (n := int(heading[1])) > MAX_VERTICES:
        raise source.error(f"has {n:,} vertices, but Pajek files may have {MAX_VERTICES:,}; save it as an edge list")
    check_size(20 * n, 0)
    names = {}
    for number, line in vertices:
        if not (match := _VERTEX.match(line)):
            raise source.error(f'"{line:.80}" is not a vertex\'s number and label', number)
        names[_vertex(line.split('"')[0].split()[0], n, number, source)] = match[1] or match[2]
    first_mode = int(heading[2]) if len(heading) > 2 and heading[2].isdecimal() else 0
    graph = nx.empty_graph(range(1, n + 1), nx.MultiGraph)
    notes = {DIRECTIONS: False, WEIGHTS: False}
    for (kind, *_), lines in _wanted(sections, source):
        for row, (number, line) in enumerate(lines, 1):
            first, others, weights = _edges(kind, line, row, n, first_mode, number, source)
            graph.add_edges_from((first, other) for other in others)
            notes[DIRECTIONS] |= not kind.startswith("*edges")
            notes[WEIGHTS] |= any(float(weight) != 1 for weight in weights)
    nx.set_node_attributes(graph, names, "label")
    return labelled(graph, source, "label").noting(*(note for note, holds in notes.items() if holds))


def _sections(source: Source) -> list[Section]:
    """The vertices, and then those with edges. Partitions and vectors, which follow in a project file, are left."""
    sections: list[Section] = []
    for number, line in enumerate(source.text().split("\n"), 1):
        words = line.split()
        words[:1] = map(str.lower, words[:1])
        if not words or words[0].startswith(("%", "#")):
            continue
        if words[0] in (_EDGE_SECTIONS if sections else ("*vertices",)):
            sections.append((words, []))
        elif sections and words[0] in ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy"):
            break
        elif sections and words[0].startswith("*"):
            raise source.error(f'"{line:.80}" is not a section of the same network', number)
        elif sections:
            sections[-1][1].append((number, line))
    if not sections:
        raise source.error("has no *Vertices line; if it is a list of edges, set format: edge_list")
    return sections


def _wanted(sections: list[Section], source: Source) -> list[Section]:
    """A heading such as `*Edges :2 "likes"` numbers a relation, and may name it."""
    marks = [re.match(r'\S+ ?: ?(\d+)(?: "?([^"]+))?', " ".join(words)) for words, _ in sections]
    names = {mark[1]: mark[2] for mark in marks if mark and mark[2]}
    relations = [names.get(mark[1], mark[1]) if mark else "unnamed" for mark in marks]
    used = [relation for relation, (_, lines) in zip(relations, sections, strict=True) if lines]
    wanted = (
        source.relations(dict.fromkeys(used)) if len(set(used) - {"unnamed"}) > 1 or source.options.relation else used
    )
    return [section for section, relation in zip(sections, relations, strict=True) if relation in wanted]


def _vertex(word: str, n: int, line: int, source: Source) -> int:
    if not (word.isdecimal() and len(word) < 20 and 1 <= int(word) <= n):
        raise source.error(f'"{word:.80}" is not the number of a vertex, from 1 to {n}', line)
    return int(word)


def _edges(
    kind: str, line: str, row: int, n: int, first_mode: int, number: int, source: Source
) -> tuple[int, list[int], list[str]]:
    """A line's first vertex, those that it is joined to, and their weights."""
    words = line.split()
    if kind == "*matrix":
        # With two modes, the rows are those of the first and the columns those of the second.
        height, offset = (first_mode, first_mode) if first_mode and len(words) != n else (n, 0)
        if (
            row > height
            or len(words) != n - offset
            or not all(NUMBER.fullmatch(word) and "," not in word for word in words)
        ):
            raise source.error(f"a matrix needs {height} rows of {n - offset} numbers", number)
        ties = {column: word for column, word in enumerate(words, offset + 1) if float(word)}
        return row, list(ties), list(ties.values())
    is_list = kind.endswith("list")
    if len(words) < 2 and not is_list:
        raise source.error(f'"{line:.80}" does not name two vertices', number)
    first, *others = (_vertex(word, n, number, source) for word in (words if is_list else words[:2]))
    return first, others, [] if is_list else [word.replace(",", ".") for word in words[2:3] if NUMBER.fullmatch(word)]
