"""The one actor class. It holds one block at a time."""

import os
from collections.abc import Mapping
from typing import Any

from mas.cluster.links import Address, SocketLinks
from mas.engine.batch import Batch
from mas.engine.block import Block
from mas.engine.design import Design
from mas.engine.exchange import peers_of
from mas.engine.parts import Part
from mas.engine.snapshot import Snapshot
from mas.engine.warmup import warm_up


class Worker:
    def __init__(self, host: str = "127.0.0.1", node: str = "local") -> None:
        self._host, self._node = host, node
        self._links: SocketLinks | None = None
        self._part: Part
        self._block: Block

    def prepare(self, designs: list[Design]) -> dict[str, Any]:
        """Loads the kernels, and says where it runs."""
        warm_up(designs)
        return {"node": self._node, "pid": os.getpid()}

    def listen(self, secret: bytes) -> Address:
        if self._links:
            self._links.close()
        self._links = SocketLinks(self._host, secret)
        return self._links.address

    def hold(self, part: Part, addresses: Mapping[int, Address]) -> None:
        """Takes a part of a graph for the batches that follow, and connects to the holders of the others."""
        self._part = part
        if self._links and part.count > 1:
            self._links.connect(part.index, peers_of(part), addresses)

    def start(self, batch: Batch, round_: int, piece: Snapshot | None, until: int) -> Snapshot | None:
        vars(self).pop("_block", None)
        self._block = Block(batch, self._part, self._links)
        if piece:
            self._block.restore(round_, piece)
        return self.advance(until)

    def advance(self, until: int) -> Snapshot | None:
        """Returns the results once the last round is played."""
        try:
            self._block.advance(until)
        except Exception:
            # Peers would otherwise wait for this one for ever.
            if self._links:
                self._links.close()
            raise
        return self._block.results() if until == self._block.batch.timetable.rounds else None

    def save(self) -> Snapshot:
        return self._block.save()
