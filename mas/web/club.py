"""All that the page's tabs share: the trained opponents, and the file of finished games."""

import json
import secrets
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from threading import Event
from typing import Any

from mas.errors import BadInput
from mas.web.match import Match
from mas.web.opponents import Opponent

MOST_MATCHES = 32
"""Beyond this many, the one that has been idle for longest ends."""


class Club:
    def __init__(self, opponents: list[Opponent], record: Path) -> None:
        try:
            record.parent.mkdir(parents=True, exist_ok=True)
            self._file = record.open("x", encoding="utf-8", buffering=1)
        except OSError as error:
            raise BadInput(f"cannot make the record {record}: {error.strerror}; give --record a new file") from None
        self.opponents, self.record, self.games = opponents, record, 0
        self._matches: OrderedDict[str, Match] = OrderedDict()
        # One after another, so that the first is ready while the others' kernels still compile.
        self._trainer, self._stop = ThreadPoolExecutor(1), Event()
        self.trained = [self._trainer.submit(opponent.train, self._stop) for opponent in opponents]

    def start(self, opponent: int, learning: bool) -> tuple[str, Match]:
        """The match, and the token by which only its own tab reaches it."""
        token = secrets.token_urlsafe()
        self._matches[token] = Match(self.opponents[opponent], self.trained[opponent].result(), learning)
        if len(self._matches) > MOST_MATCHES:
            self._matches.popitem(last=False)
        return token, self._matches[token]

    def match(self, token: str) -> Match | None:
        if token in self._matches:
            self._matches.move_to_end(token)
        return self._matches.get(token)

    def leave(self, token: str) -> None:
        self._matches.pop(token, None)

    def write_down(self, game: dict[str, Any]) -> None:
        print(json.dumps({"time": datetime.now().astimezone().isoformat(timespec="seconds"), **game}), file=self._file)
        self.games += 1

    def close(self) -> None:
        self._stop.set()
        self._file.close()
        if not self.games:
            self.record.unlink(missing_ok=True)
        self._trainer.shutdown(cancel_futures=True)
