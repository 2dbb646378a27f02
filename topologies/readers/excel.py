"""Excel workbooks, by calamine."""

import csv
import io
import re
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from topologies.readers.containers import Parts, choose_parts, opened_zip
from topologies.readers.source import Options, Source

MAX_UNPACKED = 200_000_000
MAX_CELLS = 20_000_000
"""From A1 to a sheet's last row and column. Empty ones take memory too."""


def read_sheets(source: Source, wanted: str) -> Parts:
    source.refuse_options(["separator"], "a workbook")
    if source.content.startswith(b"PK"):
        _check_size(source)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(source.content))
        names = [name for name in workbook.sheet_names if workbook.get_sheet_by_name(name).height]
        chosen, nodes = choose_parts(source, names, "sheet", wanted)

        def as_text(name: str, options: Options) -> Source:
            rows = workbook.get_sheet_by_name(name).to_python(skip_empty_area=False)
            options = options._replace(sheet=None, separator=",", encoding=None)
            return Source(f"{source.name} ({name})", _as_csv(rows), options)

        return Parts(as_text(chosen, source.options), as_text(nodes, Options()) if nodes else None)
    except CalamineError as error:
        raise source.error(f"cannot be read as a workbook: {error}") from None


def _check_size(source: Source) -> None:
    with opened_zip(source, MAX_UNPACKED) as archive:
        for name in archive.namelist():
            xml = archive.read(name) if "worksheets/" in name else b""
            cells = re.finditer(rb"""[<:]c\s[^>]*?\br=["']([A-Z]{1,9})(\d{1,9})""", xml)
            last_rows = {cell[1]: cell[2] for cell in cells}
            columns = max(map(_column_number, last_rows), default=0)
            rows = max(map(int, last_rows.values()), default=0)
            if rows * columns > MAX_CELLS:
                raise source.error(f"has {rows:,} rows of {columns:,} cells, but a sheet may have {MAX_CELLS:,} cells")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_csv(rows: list[list[Any]]) -> bytes:
    """A workbook holds every number as a float, but shows the whole ones without a point."""
    margin = next((place for place, column in enumerate(zip(*rows, strict=True)) if set(column) != {""}), 0)
    text = io.StringIO()
    csv.writer(text).writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row[margin:]] for row in rows
    )
    return text.getvalue().encode()
