"""Notes the data files that a plug-in opens, so that a run can keep copies of them and notice a change."""

import os
import sys
from functools import cache
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any

DataFiles = dict[Path, Path]
"""For each file, the folder of the plug-in that read it."""

_WATCH = "__mas_data_files__"


def watch(module: ModuleType, folder: Path, files: DataFiles) -> None:
    """From now on, `files` gains what the module's code reads, by itself or through a library."""
    _install_hook()
    setattr(module, _WATCH, (folder, files))


def is_watched(function: FunctionType) -> bool:
    """Whether it is from a plug-in, or from a module beside one."""
    return _WATCH in function.__globals__


@cache
def _install_hook() -> None:
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or isinstance(arguments[0], int) or arguments[2] & os.O_ACCMODE != os.O_RDONLY:
        return
    frame: FrameType | None = sys._getframe().f_back
    # What a library reads while it is imported is its own business.
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        if watched := frame.f_globals.get(_WATCH):
            folder, files = watched
            # A link keeps its own name, under which the plug-in will look for the copy.
            files.setdefault(Path(os.path.normpath(Path(os.fsdecode(arguments[0])).absolute())), folder)
            return
        frame = frame.f_back
