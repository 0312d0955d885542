"""Set Downwind up in a virtual environment beside this file, then run it.

python run.py demo      any downwind command, with its options
python run.py test      the test suite, with any pytest options
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Install the pinned packages, unless this exact set is already there."""
    pins = ROOT / "constraints.txt"
    wanted = hashlib.sha256(pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT))
    stamp = ENVIRONMENT / f"installed{extras}-{wanted.hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    print("Installing Downwind and its libraries into .venv (once; about a minute)...", file=sys.stderr)
    if not any(PYTHON.parent.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "-c", pins.name, "-e", f".{extras}"]
    # Standard output belongs to the command, which may be printing JSON.
    if subprocess.call(pip, cwd=ROOT, stdout=sys.stderr) != 0:
        sys.exit("The install failed: pip's message is above. Check the network and run this again.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what an older Python gets to run
        sys.exit(f"Downwind needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install("[test]")
        child = subprocess.Popen([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=ROOT)
    else:
        install("")
        child = subprocess.Popen([PYTHON, "-P", "-m", "downwind", *arguments])
    while True:
        try:
            return child.wait()
        except KeyboardInterrupt:
            continue  # Ctrl-C reached Downwind too: give it time to save the flight.


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
