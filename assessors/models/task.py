"""What an assessor provides in order to be trained."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from assessors.models.shelf import Model
from recordings.errors import DownwindError, did_you_mean
from recordings.flight import Flight
from recordings.streams import Floats

Classes: TypeAlias = NDArray[np.int64]  # an index into the task's classes for each unit: a time step, a landing...
UNLABELLED = -1

# Each module has a TASK. They are imported only when asked for, since they need the `train` extra.
TASK_MODULES = {"maneuvers": "assessors.maneuvers.training", "stick": "assessors.stick.training"}


@dataclass(frozen=True, eq=False)
class Examples:
    """One flight's."""

    inputs: Any  # the task's own
    labels: Classes
    time_s: Floats  # of each unit, for the elapsed-time control
    features: Floats  # a few plain figures for each unit, for the linear baseline
    aircraft: Floats | None = None  # for the aircraft-data control; None if that is the model's own input


class Fitted(Protocol):
    def predict(self, inputs: Any) -> Classes: ...

    def export(self, folder: Path) -> dict[str, Any]:
        """Write the ONNX graphs, and return the card's settings."""


class Task(Protocol):
    about: Literal["people", "aircraft"]  # what the model judges
    classes: tuple[str, ...]
    needs: str  # a sentence on which flights have examples
    uses_body: bool  # whether virtual pilots who fly for it need their body signals
    quick: bool  # cheap enough to fit again with mixed folds, to show how much that would flatter it

    def examples(self, flight: Flight) -> Examples | None: ...

    def fit(self, examples: Sequence[Examples], seed: int, progress: Callable[[float], None]) -> Fitted:
        """Any tuning happens in here, on these examples alone. `progress` takes the share that is done."""

    def predict(self, model: Model, inputs: Any) -> Classes:
        """As the assessor does it, through ONNX Runtime."""

    def measures(self, truth: Sequence[Classes], predicted: Sequence[Classes]) -> dict[str, float]:
        """The task's own, from each flight's classes."""


def load_task(name: str) -> Task:
    if name not in TASK_MODULES:
        raise DownwindError(f"There is no trainable assessor '{name}'. {did_you_mean(name, TASK_MODULES)}")
    try:
        import_module("sklearn")
        task: Task = import_module(TASK_MODULES[name]).TASK
    except ModuleNotFoundError as error:
        raise DownwindError(
            f'Training needs {error.name}. In Downwind\'s folder, run: pip install -c constraints.txt ".[train]"'
        ) from error
    return task
