"""Installs the committed tree from a wheel and from a git URL, each into a bare environment, and runs the demo there.

python benchmarks/install.py      a few minutes; it needs git and a package index
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def check(source, folder):
    venv.create(folder / "environment", with_pip=True)
    programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    variables = {k: x for k, x in os.environ.items() if not k.startswith(("PYTHON", "DOWNWIND"))}

    def run(program, *arguments):
        home = {"DOWNWIND_HOME": str(folder / "home")}
        return subprocess.run(
            [programs / program, *arguments], cwd=folder, env=variables | home, capture_output=True, text=True
        )

    run("python", "-m", "pip", "install", "--quiet", source).check_returncode()
    assert run("python", "-c", "import torch").returncode
    demo = json.loads(run("downwind", "demo", "--json").stdout)
    assert {x["status"] for x in demo["assessors"].values()} == {"ok"}, demo["assessors"]
    run("downwind", "report", "last", "-o", "report.html").check_returncode()
    print(f"{source}\n  {len(demo['assessors'])} assessors ok, with no torch. {demo['attention']['remarks'][0]}")
    print(" ", run("downwind", "train", "difficulty").stderr.strip())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        url = f"git+{ROOT.as_uri()}"
        subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", scratch, url], check=True)
        (wheel,) = Path(scratch).glob("*.whl")
        print(f"The wheel is {wheel.stat().st_size / 1e6:.1f} MB")
        check(str(wheel), Path(scratch) / "wheel")
        check(url, Path(scratch) / "git")
