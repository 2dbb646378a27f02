"""Excel workbooks, by pandas and calamine."""

import io
import re

import pandas as pd
from python_calamine import CalamineError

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
        cells = {"header": None, "dtype": object, "na_filter": False}
        sheets = pd.read_excel(io.BytesIO(source.content), sheet_name=None, engine="calamine", **cells)
    except CalamineError as error:
        raise source.error(f"cannot be read as a workbook: {error}") from None
    chosen, nodes = choose_parts(source, [name for name, sheet in sheets.items() if not sheet.empty], "sheet", wanted)

    def as_text(name: str, options: Options) -> Source:
        margin = (sheets[name] != "").any().argmax()
        text = sheets[name].iloc[:, margin:].to_csv(header=False, index=False)
        return Source(
            f"{source.name} ({name})", text.encode(), options._replace(sheet=None, separator=",", encoding=None)
        )

    return Parts(as_text(chosen, source.options), as_text(nodes, Options()) if nodes else None)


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
