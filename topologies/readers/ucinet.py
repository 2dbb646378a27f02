"""UCINET's DL: a heading of keywords and labels, and then matrices, edge lists or node lists."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from topologies.graph import WEIGHTS, Graph
from topologies.labels import two_mode_labels
from topologies.limits import check_size
from topologies.readers.source import Source
from topologies.readers.tables.fields import cell_value

OPTIONS = ("encoding", "relation")
_LABELS = re.compile(r"(?i)\b(?:(row|col|level|matrix)\w*\s+)?labels\s*(:|embedded:?)")
_FORMATS = {"fm": "fullmatrix", "lh": "lowerhalf", "uh": "upperhalf"}
_FORMATS |= {f"{kind[0]}l{modes}": f"{kind}list{modes}" for kind in ("edge", "node") for modes in "12"}

Tie = tuple[int, int, float]
"""A row, a column, and the value."""


class Side(NamedTuple):
    """The rows or the columns."""

    size: int
    labels: dict[str, int]
    """Embedded ones are added as they are met."""
    is_embedded: bool

    def place(self, word: str) -> int:
        if self.is_embedded:
            place = self.labels.setdefault(word, len(self.labels))
        else:
            place = int(word) - 1 if word.isdecimal() else -1
        if not 0 <= place < self.size:
            raise ValueError(f'"{word:.80}" is not one of its {self.size} nodes')
        return place

    def names(self) -> list[str]:
        unnamed = range(len(self.labels) + 1, self.size + 1)
        return [*self.labels, *(f"unnamed {number}" if self.labels else str(number) for number in unnamed)]


def read(source: Source) -> Graph:
    heading, *data = re.split(r"(?i)\bdata\s*:", source.text(), maxsplit=1)
    sizes = {key.lower(): int(size) for key, size in re.findall(r"(?i)\b(n[rcm]?)\s*[=\s]\s*(\d{1,18})", heading)}
    if not data or not ("n" in sizes or {"nr", "nc"} <= sizes.keys()):
        raise source.error("is damaged: a DL file states N, or NR and NC, and then has DATA:")
    check_size(20 * sum(sizes.values()), 0)
    stated = re.search(r"(?i)\bformat\s*[=\s]\s*(\w+)", heading)
    form = _FORMATS.get(stated[1].lower(), stated[1].lower()) if stated else "fullmatrix"
    if form not in _FORMATS.values():
        raise source.error(f"has the format {form}, but those that are read are {', '.join(_FORMATS.values())}")
    is_two_mode, count = "n" not in sizes or form.endswith("2"), sizes.get("nm", 1)
    try:
        rows, columns, levels = _sides(heading, sizes, is_two_mode)
        if "list" in form:
            relations = [list(_listed(part, form, rows, columns)) for part in re.split(r"(?m)^\s*!.*", data[0])]
            relations = relations if relations[-1] else relations[:-1]
        else:
            words, has_diagonal = iter(_words(data[0])), not re.search(r"(?i)diagonal\W+absent", heading)
            relations = [list(_matrix(words, form, has_diagonal, rows, columns)) for _ in range(count)]
            if next(words, None) is not None:
                raise ValueError("it has more values than its heading states")
    except ValueError as error:
        raise source.error(f"is damaged: {error}") from None
    names = levels if len(levels) == len(relations) else [str(number + 1) for number in range(len(relations))]
    wanted = source.relations(names)
    ties = [tie for name, ties in zip(names, relations, strict=True) if name in wanted for tie in ties if tie[2]]
    first, second = two_mode_labels(rows.names(), columns.names()) if is_two_mode else (rows.names(),) * 2
    graph = Graph.from_labels([(first[row], second[column]) for row, column, _ in ties], [*first, *second])
    return graph.noting(*[WEIGHTS] * any(value != 1 for *_, value in ties))


def _words(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^\s,"]+)', text)]


def _sides(heading: str, sizes: dict[str, int], is_two_mode: bool) -> tuple[Side, Side, list[str]]:
    """The rows, the columns, and the names of the relations."""
    _, *parts = _LABELS.split(heading)
    labels, embedded = {}, set()
    for which, how, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        for side in [which.lower()] if which else ["row", "col"]:
            if how == ":":
                labels[side] = _words(re.split(r"(?i)\b(format|diagonal)\s*=", text)[0])
            else:
                embedded.add(side)
    sides = []
    for side in ("row", "col"):
        size, names = sizes.get(f"n{side[0]}", sizes.get("n", 0)), labels.get(side, [])
        if names and not len(names) == len(set(names)) == size:
            raise ValueError(f"it has {len(set(names))} different labels for {size} nodes")
        sides.append(Side(size, {name: place for place, name in enumerate(names)}, side in embedded))
    if not is_two_mode:
        sides = [side._replace(labels=sides[0].labels or sides[1].labels or sides[0].labels) for side in sides]
    return sides[0], sides[1], labels.get("level", labels.get("matrix", []))


def _value(word: str) -> float:
    if (value := cell_value(word)) is None:
        raise ValueError(f'"{word:.80}" is not a number')
    return value


def _listed(text: str, form: str, rows: Side, columns: Side) -> Iterator[Tie]:
    for first, *others in filter(None, map(_words, text.split("\n"))):
        row, is_edge = rows.place(first), form.startswith("edge")
        value = _value(others[1]) if is_edge and len(others) > 1 else 1
        yield from ((row, columns.place(other), value) for other in (others[:1] if is_edge else others))


def _matrix(words: Iterator[str], form: str, has_diagonal: bool, rows: Side, columns: Side) -> Iterator[Tie]:
    def take(count: int) -> list[str]:
        if len(taken := list(islice(words, count))) < count:
            raise ValueError("it has fewer values than its heading states")
        return taken

    places = list(map(columns.place, take(columns.size))) if columns.is_embedded else range(columns.size)
    for line in range(rows.size):
        row = rows.place(*take(1)) if rows.is_embedded else line
        span = range(line if form == "upperhalf" else 0, line + 1 if form == "lowerhalf" else columns.size)
        present = [places[column] for column in span if has_diagonal or column != line]
        values = map(_value, take(len(present)))
        yield from ((row, column, value) for column, value in zip(present, values, strict=True) if value)
