"""Rounds of a block that is one of several: its phases, and what passes between them."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from mas.engine.kernels.phases import (
    CHOOSE,
    CLOSE,
    COUNT_FLAGS,
    LEARN,
    PAY,
    POOL,
    RATES,
    RESUME,
    SCRIPT,
    SIGNAL,
    TURN_BITS,
)
from mas.engine.memory import BlockMemory
from mas.engine.plan.batch import Batch
from mas.engine.plan.shards import Shard

LEADER = 0
PACKED_CELLS = 10_000
"""From this many, actions of one bit are worth packing."""


class Links(Protocol):
    """Ordered messages to and from the other shards' blocks. Sending never waits for the receiver."""

    def send(self, peer: int, message: Any) -> None: ...
    def receive(self, peer: int) -> bytes: ...


def peers_of(shard: Shard) -> set[int]:
    """Neighbours, and the leader, through whom the flags pass."""
    others = range(1, shard.count) if shard.index == LEADER else [LEADER]
    return {*others, *(border.peer for border in shard.borders)}


class Exchange:
    def __init__(
        self, batch: Batch, shard: Shard, memory: BlockMemory, kernel: Callable[..., Any], links: Links
    ) -> None:
        self.batch, self.shard, self.memory, self.kernel, self.links = batch, shard, memory, kernel, links
        self.flags = memory.flags.reshape(memory.flag_rows, memory.lanes)

    def play(self, first: int, last: int) -> None:
        """At most `flag_rows` rounds."""
        spec = self.batch.spec
        blind = [spec.roles[role].learner_class.ignores_state for role in self.batch.roles]
        if spec.form == "state" and any(blind):
            self._play_from_script(first, last, writes=self.batch.players[blind.index(True)] == self.shard.slots[0])
        elif spec.abreast:
            self._abreast_rounds(first, last)
        elif spec.schedule == "async":
            for round_ in range(first, last + 1):
                self._async_round(round_)
        else:
            self._sync_rounds(first, last)

    def count_flags(self, first: int, last: int) -> None:
        """The leader counts the union of everyone's flags, so that all of a block's counts simply add up."""
        if self.batch.spec.form != "state":
            self._gather_union(self.flags)
            if self.shard.index == LEADER:
                self.kernel(first, last, COUNT_FLAGS)

    def _gather_union(self, flags: np.ndarray) -> None:
        if self.shard.index != LEADER:
            self.links.send(LEADER, flags.tobytes())
            return
        for peer in range(1, self.shard.count):
            flags |= self._received(peer, flags)

    def _share_union(self, flags: np.ndarray) -> None:
        self._gather_union(flags)
        if self.shard.index != LEADER:
            flags[:] = self._received(LEADER, flags)
            return
        for peer in range(1, self.shard.count):
            self.links.send(peer, flags.tobytes())

    def _received(self, peer: int, like: np.ndarray) -> np.ndarray:
        return np.frombuffer(self.links.receive(peer), like.dtype).reshape(like.shape)

    def _border_swap(self, array: np.ndarray, are_bits: bool = False) -> Callable[[], None]:
        """A function that brings the ghosts' entries of a per-cell array up to date."""
        by_slot, links = array.reshape(len(self.shard.degrees), -1), self.links
        borders = [(peer, shown, by_slot[ghosts].data.cast("B")) for peer, shown, ghosts in self.shard.borders]

        def swap() -> None:
            for peer, shown, _ in borders:
                own = by_slot[shown] if type(shown) is slice else by_slot.take(shown, axis=0)
                links.send(peer, (np.packbits(own) if are_bits and own.size >= PACKED_CELLS else own).tobytes())
            for peer, _, ghosts in borders:
                theirs: Any = links.receive(peer)
                if len(theirs) < len(ghosts):
                    theirs = np.unpackbits(np.frombuffer(theirs, np.uint8), count=len(ghosts))
                ghosts[:] = theirs

        return swap

    def _action_swap(self) -> Callable[[], None]:
        return self._border_swap(self.memory.actions, are_bits=self.batch.spec.actions == 2)

    def _sync_rounds(self, first: int, last: int) -> None:
        spec, memory, kernel = self.batch.spec, self.memory, self.kernel
        steps = [(RATES | CHOOSE | SIGNAL, self._action_swap())]
        if spec.form == "group":
            steps.append((POOL, self._border_swap(memory.pools)))
        if spec.roles[0].stores_payoffs:
            steps.append((PAY, self._border_swap(memory.payoffs) if spec.imitates else lambda: None))
        sees_everyone = spec.sees_everyone
        for round_ in range(first, last + 1):
            for phases, swap in steps:
                kernel(round_, round_, phases)
                swap()
            if sees_everyone:
                self._share_union(self.flags[round_ % memory.flag_rows])
            kernel(round_, round_, LEARN)

    def _abreast_rounds(self, first: int, last: int) -> None:
        swap, turns = self._action_swap(), self.memory.turns
        for round_ in range(first, last + 1):
            for turn in range(turns):
                self.kernel(round_, round_, turn << TURN_BITS | RATES | CHOOSE)
                swap()
                self.kernel(round_, round_, turn << TURN_BITS | RATES | LEARN | CLOSE * (turn == turns - 1))

    def _async_round(self, round_: int) -> None:
        memory, links = self.memory, self.links
        starts = (memory.link_starts * memory.lanes).tolist()
        # Each side knows how many actions are still to cross a link, so both stop using it at the same exchange.
        due = {link: 2 * (starts[link + 1] - starts[link]) for link in range(memory.link_count)}
        self.kernel(round_, round_, RATES | CHOOSE)
        while due:
            posted = memory.posted.tolist()
            for link in due:
                links.send(self.shard.borders[link].peer, memory.outbox[starts[link] :][: posted[link]].tobytes())
            memory.posted[:] = memory.received[:] = 0
            for link in due:
                messages = np.frombuffer(links.receive(self.shard.borders[link].peer), np.int64)
                memory.inbox[starts[link] : starts[link] + len(messages)] = messages
                memory.received[link] = len(messages)
                due[link] -= posted[link] + len(messages)
            due = {link: count for link, count in due.items() if count}
            self.kernel(round_, round_, RESUME)
        self.kernel(round_, round_, CLOSE)

    def _play_from_script(self, first: int, last: int, writes: bool) -> None:
        """A player that ignores the state sends all its actions ahead, and catches up on the other's afterwards."""
        script, peer = self.memory.script, 1 - self.shard.index
        if writes:
            self.kernel(first, last, RATES | CHOOSE | SCRIPT)
            self.links.send(peer, script.tobytes())
        script[:] = self._received(peer, script)
        self.kernel(first, last, RATES | CHOOSE | SCRIPT | LEARN)
        if not writes:
            self.links.send(peer, script.tobytes())

    def at_leader(self, array: np.ndarray) -> Mapping[int, np.ndarray]:
        """Every shard's array of this shape, by shard. Only the leader gets any."""
        if self.shard.index != LEADER:
            self.links.send(LEADER, array.tobytes())
            return {}
        return {LEADER: array} | {peer: self._received(peer, array) for peer in range(1, self.shard.count)}
