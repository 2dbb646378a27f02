import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings
from isolation import is_isolated, isolate

if not is_isolated():
    isolate()

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cluster():
    """One embedded Ray for all the tests that only need some Ray."""
    from mas.cluster.session import ray_session

    with ray_session(None):
        yield


@pytest.fixture(scope="session")
def no_route_out():
    """For the tests that start another Ray, or that would if the code were wrong."""
    if not is_isolated():
        pytest.skip("needs Linux, and the right to make a network namespace")


@pytest.fixture
def command(tmp_path):
    """Runs `python -m mas.run` in an empty folder, as a user would."""

    def run(*arguments, **environment):
        words = [sys.executable, "-m", "mas.run", *map(str, arguments)]
        return subprocess.run(words, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)

    return run
