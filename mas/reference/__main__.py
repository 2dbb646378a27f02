"""`python -m mas.reference FOLDER`."""

from pathlib import Path
from typing import Annotated

import typer

from mas.reference import generated_files


def main(folder: Annotated[Path, typer.Argument(exists=True, file_okay=False)]) -> None:
    """Writes reference.md and scenario.schema.json into a folder."""
    for name, text in generated_files().items():
        (folder / name).write_text(text, encoding="utf-8")


typer.run(main)
