"""Plain text and aligned columns. Nothing that a user wrote is read as markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text


def console(stderr: bool = False) -> Console:
    plain = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not plain.is_terminal:
        plain.width = 160
    return plain


def printable(text: object) -> str:
    """Without the control characters by which text could command a terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text)).rstrip()


def say(text: str = "", style: str = "") -> None:
    console().print(printable(text), style=style, soft_wrap=True)


def print_rows(rows: Iterable[Sequence[object]], bold_rows: Iterable[int] = ()) -> None:
    table, bold, output = Table.grid(padding=(0, 0, 0, 2), pad_edge=True), set(bold_rows), console()
    for index, row in enumerate(rows):
        table.add_row(*(Text(printable(cell), overflow="fold") for cell in row), style="bold" if index in bold else "")
    with output.capture() as capture:
        output.print(table)
    print("\n".join(line.rstrip() for line in capture.get().splitlines()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
