"""A kernel's name is the same in every process, or it would be compiled again for every run."""

import os
import subprocess
import sys

PRINT_DIGESTS = """
import mas
from mas.engine.kernels import rounds
from mas.compiler.translation import Translator
from mas.engine.plan.study import Study
from mas.scenario.loading import shipped

rounds.compile_kernel = lambda kernel, struct: Translator().translate(kernel, []).digest
for name in shipped():
    if not name.startswith("ipd_") or name == "ipd_topologies":
        print(name, [rounds.compile_rounds(point_set.spec) for point_set in Study(mas.load(name)).point_sets])
"""


def test_the_shipped_scenarios_kernels_keep_their_names():
    first, second = (
        subprocess.check_output([sys.executable, "-c", PRINT_DIGESTS], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert b"wolf_rock_paper_scissors" in first
    assert first.splitlines() == second.splitlines()
