"""How long the commands take, as whole processes, and how fast a virtual circuit flies and records.

python benchmarks/commands.py [LOG...]      any Garmin logs to time as well
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 5
CORE_IMPORTS = "import numpy, pyarrow.parquet, pyarrow.csv, pydantic, pyproj, typer"


def best_s(*arguments: str) -> tuple[float, str]:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, *arguments], stdin=subprocess.DEVNULL, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
    return min(times), done.stdout.decode()


def long_log(folder: Path, laps: int) -> str:
    sys.path.insert(0, str(Path(__file__).parent.parent))
    from tests.sketch import Sketch

    sketch = Sketch().take_off()
    for _ in range(laps - 1):
        sketch.circuit().touch_and_go()
    return str(sketch.circuit().full_stop().write(folder / f"{laps} circuits, {len(sketch.rows) / 3600:.1f} h.csv"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DOWNWIND_HOME"] = folder
        for aircraft in ("t6", "c172"):
            fly = (
                "fly",
                "circuit",
                "--virtual",
                "average",
                "--level",
                "4",
                "--seed",
                "7",
                "--aircraft",
                aircraft,
                "--json",
            )
            seconds, output = best_s("-m", "downwind", *fly)
            flown_s = json.loads(output)["flight"]["duration_s"]
            print(
                f"{seconds:6.2f} s  fly, record and assess a {flown_s:.0f} s {aircraft} circuit: "
                f"{flown_s / seconds:.0f} times real time"
            )
        print(f"{best_s('-c', CORE_IMPORTS)[0]:6.2f} s  Python importing the libraries that `assess` needs")
        for command in (["--help"], ["flights"], ["assess", "last"]):
            print(f"{best_s('-m', 'downwind', *command)[0]:6.2f} s  {' '.join(command)}")
        for log in (*sys.argv[1:], *(long_log(Path(folder), laps) for laps in (1, 24, 240))):
            print(f"{best_s('-m', 'downwind', 'assess', log)[0]:6.2f} s  assess {Path(log).name}")


if __name__ == "__main__":
    main()
