"""Which two columns of an edge list hold the ends of its edges."""

from itertools import combinations

from topologies.readers.tables.evidence import (
    ALIKE,
    RELATED,
    UNRELATED,
    are_ascending,
    are_distinct,
    are_times,
    column,
    likeness,
    loops,
    sort_of,
)
from topologies.readers.tables.fields import are_counting
from topologies.readers.tables.heading import Heading
from topologies.readers.tables.table import Row, Table

MAX_COLUMNS = 6
"""Unnamed ends are sought no further right."""
_NO_NODES = ("row", "time", "weight", "relation", "type")

Ends = tuple[int, int]


def find_ends(table: Table, heading: Heading) -> Ends:
    """The first two, unless names or values speak for others. Values alone only ever lead to a question."""
    rows = table.head[heading.start :]
    if heading.ends and (table.source.options.columns or sort_of(column(rows, heading.ends[0])) != "date"):
        return heading.ends
    width = min(max(heading.width, heading.most), MAX_COLUMNS)
    if width < 3 or heading.is_konect:
        return 0, 1
    columns = [column(table.sample(heading.start), place) for place in range(width)]
    scores = {
        (first, second): likeness(columns[first], columns[second], table.is_sampled_whole)
        for first, second in combinations(range(len(columns)), 2)
    }
    possible = _possible_columns(columns, heading)
    pairs = list(combinations(possible, 2))
    rivals = [pair for pair in pairs if pair != (0, 1) and _is_rival(pair, scores, columns)]
    rivals.sort(key=scores.__getitem__, reverse=True)
    if possible[:2] == [0, 1]:
        if heading.name(0).casefold() == "id" and (1, 2) in pairs and (1, 2) not in rivals:
            rivals.append((1, 2))  # It may be the id of a node or of an edge.
        if not rivals:
            return 0, 1
    elif pairs and _names_settle(pairs, rivals, scores, columns, heading):
        return pairs[0]
    elif not rivals and _names_mislead(scores, columns, heading):
        return 0, 1
    choices = (rivals or pairs)[:2] + [(0, 1)] * (sort_of(columns[0]) == sort_of(columns[1]) or possible[:2] == [0, 1])
    problem = f'it is unclear which columns of "{table.text(heading.titles).strip():.80}" hold the nodes'
    options = [{"columns": (str(first + 1), str(second + 1))} for first, second in choices]
    raise table.source.ambiguous(problem, options, table.line(heading.titles))


def _possible_columns(columns: list[Row], heading: Heading) -> list[int]:
    """Neither named as something else, nor blank, nor dates or fractions unless both first columns are."""
    sorts = list(map(sort_of, columns))
    unfit = {"blank", "date", "fraction"} - ({sorts[0]} if sorts[0] == sorts[1] else set())
    return [place for place, sort in enumerate(sorts) if sort not in unfit and heading.meaning(place) not in _NO_NODES]


def _names_settle(
    pairs: list[Ends], rivals: list[Ends], scores: dict[Ends, float], columns: list[Row], heading: Heading
) -> bool:
    """Whether the leftmost pair that the columns' names leave is the right one."""
    pair = pairs[0]
    if not heading.names or "attribute" in map(heading.meaning, pair):
        return False
    if pair in rivals or not heading.header:
        return pair in rivals
    is_led = heading.meaning(0) in ("time", "relation") or (heading.meaning(0) == "row" and are_distinct(columns[0]))
    return is_led and (len(pairs) == 1 or scores[pair] >= RELATED)


def _names_mislead(scores: dict[Ends, float], columns: list[Row], heading: Heading) -> bool:
    """A comment may be prose, and t may stand for target."""
    if {"blank", "date", "fraction"}.intersection(map(sort_of, columns[:2])):
        return False
    if not heading.header or (len(heading.name(1)) == 1 and heading.meaning(0) is None):
        return True
    return scores[0, 1] >= ALIKE and heading.meaning(0) not in ("row", "time")


def _is_rival(pair: Ends, scores: dict[Ends, float], columns: list[Row]) -> bool:
    """Whether two columns look more like the ends than the first two do."""
    score, usual, (first, second, *_) = scores[pair], scores[0, 1], columns
    own_loops, usual_loops = loops(columns[pair[0]], columns[pair[1]]), loops(first, second)
    is_star = len(set(first)) == 1 and are_distinct(second) and not usual_loops and sort_of(first) == sort_of(second)
    if len(first) < 3 or 4 * own_loops > len(first) or is_star:
        return False
    if pair[0] > 1:
        # Further right stand the ends' attributes, which are alike too. So both first columns must be of no use.
        are_useless = all(sort_of(values) == "date" or are_ascending(values) for values in (first, second))
        return are_useless and score >= ALIKE and pair[1] == pair[0] + 1 and not _are_ordered(first, second)
    left_out, is_same_sort = columns[1 - pair[0]], sort_of(columns[pair[0]]) == sort_of(columns[pair[1]])
    if len(set(left_out)) == 1 and not own_loops:
        # A keyword, a relation or a layer.
        is_no_node = usual_loops > 0 or sort_of(first) != sort_of(second) or (sort_of(left_out) == "text" and not usual)
        return is_same_sort and (score >= RELATED or is_no_node)
    if pair == (1, 2) and are_times(first) and usual < ALIKE:
        return is_same_sort
    if pair == (1, 2) and are_counting(first[:100]):
        # Row numbers, or the nodes of a tree or a ring.
        if usual_loops > own_loops:
            return score >= (RELATED if len(first) >= 8 else usual / 2) or _are_rising(second, columns[2])
        if len(first) >= 8:
            return score > usual
    if usual >= UNRELATED and (own_loops > usual_loops or _are_ordered(first, second)):
        return False
    # Times in the same range as the nodes meet them by chance.
    is_by_chance = pair == (1, 2) and usual_loops > own_loops and are_ascending(first)
    is_third_a_weight = pair[0] == 0 and sort_of(first) == sort_of(second) == "whole"
    return score >= max(2 * ALIKE if is_third_a_weight else ALIKE, usual * (0.9 if is_by_chance else 2))


def _are_ordered(first: Row, second: Row) -> bool:
    """As when each edge of an undirected graph is written once, from its lower end."""
    is_simple = are_distinct(list(zip(first, second, strict=True))) and not set(first).isdisjoint(second)
    return is_simple and _are_rising(first, second)


def _are_rising(first: Row, second: Row) -> bool:
    return all(low.isdecimal() and (len(low), low) < (len(high), high) for low, high in zip(first, second, strict=True))
