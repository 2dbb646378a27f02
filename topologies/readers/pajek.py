"""Pajek, by NetworkX, whose reader takes only the plainest form of it. So each section is first put in that form."""

import re

import networkx as nx

from topologies.graph import DIRECTIONS, WEIGHTS, Graph
from topologies.limits import check_size
from topologies.readers.columns import NUMBER
from topologies.readers.source import Source
from topologies.readers.through_networkx import labelled, parsed

OPTIONS = ("encoding", "label")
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
    plain = [f"*vertices {n}", *(f"{vertex} {vertex}" for vertex in range(1, n + 1)), "*edges"]
    notes = {DIRECTIONS: False, WEIGHTS: False}
    for (kind, *_), lines in sections:
        for row, (number, line) in enumerate(lines, 1):
            first, others, weights = _edges(kind, line, row, n, number, source)
            plain += [f"{first} {other}" for other in others]
            notes[DIRECTIONS] |= not kind.startswith("*edges")
            notes[WEIGHTS] |= any(float(weight) != 1 for weight in weights)
    graph = parsed(source, lambda: nx.parse_pajek(plain))
    nx.set_node_attributes(graph, {str(vertex): name for vertex, name in names.items()}, "label")
    return labelled(graph, source, "label").noting(*(note for note, holds in notes.items() if holds))


def _sections(source: Source) -> list[Section]:
    """The vertices, and then those with edges. Partitions and vectors, which follow in a project file, are left."""
    sections: list[Section] = []
    for number, line in enumerate(source.text().split("\n"), 1):
        words = line.lower().split()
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


def _vertex(word: str, n: int, line: int, source: Source) -> int:
    if not (word.isdecimal() and len(word) < 20 and 1 <= int(word) <= n):
        raise source.error(f'"{word:.80}" is not the number of a vertex, from 1 to {n}', line)
    return int(word)


def _edges(kind: str, line: str, row: int, n: int, number: int, source: Source) -> tuple[int, list[int], list[str]]:
    """A line's first vertex, those that it is joined to, and their weights."""
    words = line.split()
    if kind == "*matrix":
        if row > n or len(words) != n or not all(NUMBER.fullmatch(word) and "," not in word for word in words):
            raise source.error(f"a matrix needs {n} rows of {n} numbers", number)
        others = [column for column, word in enumerate(words, 1) if float(word)]
        return row, others, [words[column - 1] for column in others]
    is_list = kind.endswith("list")
    if len(words) < 2 and not is_list:
        raise source.error(f'"{line:.80}" does not name two vertices', number)
    first, *others = (_vertex(word, n, number, source) for word in (words if is_list else words[:2]))
    return first, others, [] if is_list else [word.replace(",", ".") for word in words[2:3] if NUMBER.fullmatch(word)]
