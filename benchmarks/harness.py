"""What the benchmarks share."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

DOWNWIND = ("-m", "downwind")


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
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program is compiled once, as its peers were
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DOWNWIND_HOME"] = os.environ.get("BENCHMARK_HOME", folder)
        yield Path(os.environ["DOWNWIND_HOME"])


def run(*arguments):
    """Seconds, peak megabytes and the output."""
    # By way of a small process, since a child starts with its parent's peak as its own.
    measuring = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); subprocess.check_call(sys.argv[1:]);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measuring, sys.executable, *map(str, arguments)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    output, _, figures = done.stdout.rstrip().rpartition("\n")
    seconds, peak = map(float, figures.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), output


def row(name, results):
    print(
        f"{name:36}" + "".join(f"{seconds:9.2f} s {mb:6.0f} MB" for seconds, mb, *_ in results),
        flush=True,
    )
