"""Plays the same trials in several ways, without Ray, and compares the bits."""

import secrets
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from mas.cluster.links import SocketLinks
from mas.cluster.team import results_of
from mas.engine import snapshot
from mas.engine.batch import Batch
from mas.engine.block import Block
from mas.engine.exchange import peers_of
from mas.engine.parts import Part, cut
from mas.engine.seating import Seating
from mas.engine.snapshot import Snapshot
from mas.engine.study import Study

MOST_LANES = 8
"""Of a family: its first and last, and some between."""


def check_blocks(study: Study) -> None:
    for _, all_rows in study.split(np.ones(study.rows, bool), lambda family: family.lanes):
        rows = np.unique(all_rows[np.linspace(0, len(all_rows) - 1, MOST_LANES).astype(int)])
        batch, seating = study.batch(rows)
        rounds, schedule = batch.timetable.rounds, batch.design.schedule
        whole = cut(seating)
        parts = whole if schedule == "random_sequential" else cut(seating, np.arange(seating.graph.n) % 2)
        expected = _play(batch, seating, whole, rounds)
        again = _play(*Study(study.scenario).batch(rows), whole, rounds)
        _compare(expected, again, f"Under {schedule}, a second run")
        _compare(expected, _play(batch, seating, parts, rounds), f"Under {schedule}, a run in shards")
        halfway = rounds // 2, _play(batch, seating, parts, rounds // 2)
        _compare(expected, _play(batch, seating, whole, rounds, halfway), f"Under {schedule}, a resumed run")
        alone = _play(*study.batch(rows[-1:]), whole, rounds)
        last = {name: array[:, -1:] for name, array in expected.items() if name.startswith("cohort")}
        _compare(last, alone, f"Under {schedule}, a trial run alone")


def _compare(expected: Snapshot, found: Snapshot, what: str) -> None:
    for name, array in expected.items():
        if not np.array_equal(array, found[name], equal_nan=True):
            advice = "A rule must depend only on its arguments, its parameters and its tables."
            raise AssertionError(f"{what} gave other numbers, in {name.partition('.')[2]}. {advice}")


def _play(
    batch: Batch, seating: Seating, parts: list[Part], until: int, saved: tuple[int, Snapshot] | None = None
) -> Snapshot:
    """Each part in a thread, joined by sockets as actors are."""
    secret = secrets.token_bytes(32)
    links = [SocketLinks("127.0.0.1", secret) for _ in parts]
    addresses = {index: link.address for index, link in enumerate(links)}

    def play(part: Part) -> Snapshot:
        link = links[part.index]
        try:
            link.connect(part.index, peers_of(part), addresses)
            block = Block(batch, part, link)
            if saved:
                block.restore(saved[0], snapshot.share(saved[1], seating, part))
            block.advance(until)
        except BaseException:
            link.close()  # The others would wait for ever.
            raise
        return block.save()

    with ThreadPoolExecutor(len(parts)) as threads:
        futures = [threads.submit(play, part) for part in parts]
    for link in links:
        link.close()
    return snapshot.join(results_of(futures), seating, parts)
