"""A graph file's content, and what the user said about it."""

import io
from typing import NamedTuple

from topologies.limits import GraphError


class Options(NamedTuple):
    """What settles an ambiguous file. None leaves it to the reader."""

    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    skip: int | None = None
    comments: bool | None = None
    columns: tuple[str, str] | None = None
    label: str | None = None


class Source(NamedTuple):
    name: str
    content: bytes
    options: Options

    def error(self, problem: str, line: int | None = None) -> GraphError:
        return GraphError(f"{self.name}, line {line}: {problem}" if line else f"{self.name} {problem}")

    def text(self) -> str:
        """With any line ends as \\n."""
        encoding = self.options.encoding or "utf-8"
        try:
            return io.TextIOWrapper(io.BytesIO(self.content), encoding).read().removeprefix("\ufeff")
        except UnicodeError as error:
            line = self.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise self.error(f"is not {encoding} text; set encoding, for example to cp1252 or utf-16", line) from None
        except LookupError:
            raise self.error(f'cannot be read: the encoding "{encoding}" is unknown') from None
