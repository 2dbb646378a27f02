"""Kills actors, nodes and coordinators at random moments, and counts the kills that left the results identical.

Each run of the command on a three-node loopback cluster takes several kills, which is cheaper than one each and no
easier. If its results differ from an undisturbed run's in any bit, all its kills count as failures.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from contextlib import closing
from itertools import cycle
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import isolation
from faults import CASES, VICTIMS, run_with_kills, undisturbed
from helpers import assert_same
from loopback import LoopbackCluster

KILLS_PER_RUN = 5


def main() -> None:
    if not isolation.is_isolated():
        os.execv(sys.executable, [sys.executable, isolation.__file__, sys.executable, *sys.argv])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random, expected = Random(arguments.seed), {case: undisturbed(case) for case in CASES}
    survived: Counter[str] = Counter()
    with closing(LoopbackCluster(1)) as cluster, tempfile.TemporaryDirectory() as scratch:
        for _ in range(2):
            cluster.add_node(2)
        for done, case in zip(range(0, arguments.kills, KILLS_PER_RUN), cycle(CASES)):
            victims = random.choices(VICTIMS, k=min(KILLS_PER_RUN, arguments.kills - done))
            try:
                results, _ = run_with_kills(cluster, case, victims, random, Path(scratch, str(done)))
                assert_same(results, expected[case])
            except AssertionError as error:
                print(f"{case}: {', '.join(victims)}: FAILED: {error}", flush=True)
            else:
                print(f"{case}: {', '.join(victims)}: identical", flush=True)
                survived.update(victims)
    print(f"{survived.total()} of {arguments.kills} kills ended in identical results: {dict(survived)}")
    sys.exit(survived.total() != arguments.kills)


if __name__ == "__main__":
    main()
