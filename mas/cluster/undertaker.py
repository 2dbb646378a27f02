"""Ending an embedded Ray at once and leaving nothing of it, however this process ends."""

import shutil
import subprocess
from contextlib import suppress
from typing import Any

import psutil

_AFTER_OUR_DEATH = 'read -r nothing; kill -9 "$@"; sleep 1; rm -rf "$0"'


class Undertaker:
    def __init__(self, node: Any) -> None:
        self._folder = node.get_session_dir_path()
        self._started = [info.process for infos in node.all_processes.values() for info in infos]
        # If this process is killed, Ray's two agents spend a minute trying to report it. The shell's input ends then.
        agents = [str(process.pid) for process in self._descendants() if "agent" in _command(process).lower()]
        words = ["sh", "-c", _AFTER_OUR_DEATH, self._folder, *agents]
        self._shell = subprocess.Popen(
            words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
        )

    def _descendants(self) -> list[psutil.Process]:
        found: list[psutil.Process] = []
        for process in self._started:
            with suppress(psutil.Error):
                found += psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
        return found

    def end_all(self, **_: Any) -> None:
        """Ray's own way gives each process a second to save what nobody needs, and does not wait for the workers."""
        for process in (self._shell, *self._started, *self._descendants()):
            with suppress(psutil.Error):
                process.kill()
        for process in (self._shell, *self._started):
            process.communicate()
        shutil.rmtree(self._folder, ignore_errors=True)


def _command(process: psutil.Process) -> str:
    """Its script, or the title that it has given itself since."""
    with suppress(psutil.Error):
        return " ".join(word for word in process.cmdline() if not word.startswith("-"))
    return ""
