"""What the benchmarks share."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


def data_folder():
    if not os.environ.get("DOWNWIND_TEST_DATA"):
        sys.exit("Skipped: DOWNWIND_TEST_DATA does not name a folder of real recordings (see docs/development.md).")
    return Path(os.environ["DOWNWIND_TEST_DATA"])


def best_s(job, repeats=5):
    """After one run to warm up."""
    job()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def scratch_home():
    """A logbook of its own. BENCHMARK_HOME names one to keep, so that a second run need not fly again."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DOWNWIND_HOME"] = os.environ.get("BENCHMARK_HOME", folder)
        yield Path(os.environ["DOWNWIND_HOME"])
