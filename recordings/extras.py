"""The optional libraries, and how to get one that is missing."""

import sys
from importlib.util import find_spec
from pathlib import Path

from recordings.errors import DownwindError

EXTRAS = {"av": "video", "bleak": "sensors", "pylsl": "sensors"}


def require(module: str, purpose: str) -> None:
    if find_spec(module) is None:
        checkout = Path(__file__).parents[1]
        project = f'-e "{checkout}' if (checkout / "pyproject.toml").exists() else '"downwind'
        raise DownwindError(
            f"{purpose} needs the {module} library. Install it with: "
            f'"{sys.executable}" -m pip install {project}[{EXTRAS[module]}]"'
        )
