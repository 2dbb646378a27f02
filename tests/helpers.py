"""What several test modules share."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

import mas
from mas.cluster.links import SocketLinks
from mas.engine.block import snapshot
from mas.engine.exchange import peers_of
from mas.engine.plan.shards import cut
from mas.engine.plan.study import Study
from mas.evaluation.block import EvaluatedBlock
from mas.results.collector import Collector

TABLES = ("summary", "trials", "series", "agents", "traces", "state_values", "evaluation")


def triangle(**overrides):
    """A short `ipd_triangle`. In a keyword, `__` stands for a dot."""
    short = {"rounds": 200, "trials": 5, "measure": {"last": 0.5}}
    return mas.load("ipd_triangle", short | {path.replace("__", "."): value for path, value in overrides.items()})


def local(scenario):
    return mas.simulate(scenario, placement="local")


def assert_same(first, second):
    """Bit for bit."""
    for name in TABLES:
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), check_exact=True, obj=name)
    np.testing.assert_equal(first.tables, second.tables)
    np.testing.assert_equal(first.frames, second.frames)


def assert_reproduces(values, mean, sd, reference_trials, last_digit=0.001):
    """Within four standard errors of the difference, plus the reference's rounding."""
    allowed = 4 * math.sqrt(values.var() / len(values) + sd**2 / reference_trials) + last_digit / 2
    assert abs(values.mean() - mean) <= allowed, f"{values.mean():.4f} is not {mean} ± {allowed:.4f}"


def in_parts(scenario, owners):
    """Plays a scenario of one batch as blocks in threads, joined by real sockets. `owners` gives each agent's block."""
    study = Study(scenario)
    rows = np.arange(study.rows)
    batch, population = study.batch(rows)
    shards = cut(population, np.array(owners))
    links = [SocketLinks("127.0.0.1", b"secret") for _ in shards]
    addresses = {index: link.address for index, link in enumerate(links)}

    def play(shard):
        try:
            links[shard.index].connect(shard.index, peers_of(shard), addresses)
            block = EvaluatedBlock(batch, shard, links[shard.index])
            block.advance(scenario.rounds)
        except BaseException:
            links[shard.index].close()
            raise
        return block.results()

    with ThreadPoolExecutor(len(shards)) as threads:
        pieces = list(threads.map(play, shards))
    for link in links:
        link.close()
    collector = Collector(study)
    collector.add(rows, batch, population, snapshot.join(pieces, population, shards))
    return collector.results({})
