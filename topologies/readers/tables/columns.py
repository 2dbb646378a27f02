"""Some columns of an edge list's lines, by Arrow's CSV reader."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from topologies.readers.source import Choice, Source
from topologies.readers.tables.evidence import column
from topologies.readers.tables.fields import NUMBER, SPACE, fields_of, split, usual_width
from topologies.readers.tables.heading import Heading
from topologies.readers.tables.lines import Lines
from topologies.readers.tables.table import Table


def _large(text: str) -> Any:
    return pa.scalar(text, pa.large_string())


def _holds(lines: Lines, pattern: str) -> bool:
    return pc.any(pc.match_substring_regex(lines.texts, pattern)).as_py()


def _tidied(lines: Lines, separator: str, source: Source) -> Lines:
    """Arrow's reader knows no runs of spaces, and takes a quote for one only at the very start of a field."""
    if separator == SPACE and _holds(lines, r"\t|  |^ | $"):
        words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines.texts))
        lines = lines._replace(texts=pc.binary_join(words, _large(SPACE)))
    if b'"' in source.content:
        _check_quotes(lines, separator, source)
        if separator != SPACE and _holds(lines, f'(^|[{separator}]) +"'):
            quoted = f'(^|[{separator}]) *("([^"]|"")*")'
            lines = lines._replace(texts=pc.replace_substring_regex(lines.texts, quoted, r"\1\2"))
    return lines


def read_columns(lines: Lines, table: Table, heading: Heading, others: Iterable[int]) -> dict[int, Any]:
    """Arrow arrays of text, for the two ends and some other columns, by their place."""
    source, separator, places = table.source, table.separator, [*heading.pair, *others]
    lines = _tidied(lines, separator, source)
    parsed, uneven = _parse(lines, table, heading, places)
    # Past the usual columns there should be nothing. If there is, each line is looked at by itself.
    extras = [name for name in parsed.column_names if int(name) not in places]
    if not source.options.columns and any(pc.any(pc.not_equal(parsed[name], "")).as_py() for name in extras):
        for text in lines.texts.to_pylist():
            _checked_fields(text, lines, table, heading)
    rest, columns = [_checked_fields(text, lines, table, heading) for text in uneven], {}
    for place in places:
        chunks = parsed[str(place)].chunks if str(place) in parsed.column_names else [pa.repeat("", len(parsed))]
        columns[place] = pa.chunked_array([*chunks, pa.array(column(rest, place), pa.string())])
    for end in heading.pair:
        if not pc.all(pc.ascii_is_decimal(columns[end])).as_py():
            columns[end] = pc.utf8_trim_whitespace(columns[end])
        if source.options.missing != "no_edge" and pc.min(pc.binary_length(columns[end])).as_py() == 0:
            has_gap = pc.match_substring_regex(lines.texts, rf'(^|[{separator}])[\s\pZ"]*([{separator}]|$)')
            for text in lines.texts.filter(has_gap).to_pylist():
                _checked_fields(text, lines, table, heading)
            raise source.error("has an edge without a node")
    return columns


def _parse(lines: Lines, table: Table, heading: Heading, places: list[int]) -> tuple[Any, list[str]]:
    """Those and any unexpected columns of the rows with the commonest number of fields, and the other rows."""
    sample = [fields_of(line, table.separator) for line in lines.texts[:100].to_pylist()]
    names, uneven = list(map(str, range(max(usual_width(sample), max(heading.pair) + 1)))), []

    def keep(row: Any) -> str:
        uneven.append(row.text)
        return "skip"

    whole = pa.LargeListArray.from_arrays([0, len(lines.texts)], lines.texts)
    wanted = [name for place, name in enumerate(names) if place in places or place >= heading.most]
    has_quotes = b'"' in table.source.content
    parsed = csv.read_csv(
        pa.BufferReader(pc.binary_join(whole, _large("\n"))[0].as_buffer()),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
        csv.ParseOptions(delimiter=table.separator, newlines_in_values=has_quotes, invalid_row_handler=keep),
        csv.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(names, pa.string())),
    )
    return parsed, uneven


def _check_quotes(lines: Lines, separator: str, source: Source) -> None:
    """An unclosed quote would swallow the lines below it. A quoted field may well span lines, though."""
    is_odd = np.asarray(pc.count_substring(lines.texts, '"')) % 2 == 1
    opens = pc.match_substring_regex(lines.texts.filter(is_odd), f'(^|[{separator}]) *"([^"]|"")*$')
    place = -1
    for start in np.flatnonzero(is_odd)[np.asarray(opens, bool)]:
        if start > place:
            later = start + 1 + np.flatnonzero(is_odd[start + 1 : start + 1000])
            if not len(later):
                raise source.error("a quote is opened and never closed", int(lines.numbers[start]))
            place = later[0]


def _checked_fields(text: str, lines: Lines, table: Table, heading: Heading) -> list[str]:
    """Of a line with an unusual number of fields."""
    source, fields = table.source, split(text, table.separator)
    is_lacking = not all(end < len(fields) and fields[end] for end in heading.pair)
    has_blank = len(fields_of(text, table.separator)) > max(heading.pair) or len(text.split()) == 1
    if is_lacking and not (has_blank and source.options.missing == "no_edge"):
        problem, line = f'"{text:.80}" does not name two nodes', lines.number_of(text)
        is_first, is_blank = line == int(lines.numbers[0]), table.separator in text or text.isalnum()
        problem += "" if is_blank and not is_first else "; check separator and skip"
        choices: list[Choice] = [{"skip": line}] * (is_first and len(fields) == 1) + [{"missing": "no_edge"}] * is_blank
        raise source.ambiguous(problem, choices, line)
    if len(fields) > heading.most and not source.options.columns:
        # Without a header a weight may be optional. With one, the first field could as well be the row's name.
        extra = fields[2] if len(fields) > 2 else ""
        if not (extra.startswith(("{", "#", "%")) or (NUMBER.fullmatch(extra) and not heading.header)):
            problem = f'"{text:.80}" has {len(fields)} fields, but {heading.most} are expected'
            mend = "quote labels that hold the separator, or set separator, columns or layout"
            raise source.error(f"{problem}; {mend}", lines.number_of(text))
    return fields
