"""Running the Python files that a scenario names."""

import runpy
import shutil
import traceback
from pathlib import Path

from mas.errors import BadInput


def load_plugin(path: Path) -> None:
    """Runs the file afresh, which registers its rules."""
    if not path.is_file():
        raise BadInput(f"names {path}, which is not a file", ["plugins"])
    try:
        runpy.run_path(str(path), run_name=f"mas_plugin_{path.stem}")
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        place = f"{path}:{lines[-1]}" if lines else path
        raise BadInput(f"failed at {place}: {type(error).__name__}: {error}", ["plugins"]) from None


def copy_plugins(plugins: tuple[Path, ...], folder: Path) -> None:
    for plugin in plugins:
        shutil.copy(plugin, folder)
