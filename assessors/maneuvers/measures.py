"""How well one segmentation matches another."""

from collections.abc import Sequence

import numpy as np

from assessors.maneuvers.motion import RATE_HZ
from assessors.maneuvers.segments import CLASSES, segments_of
from assessors.models.task import UNLABELLED, Classes


def segmentation_measures(truth: Sequence[Classes], predicted: Sequence[Classes]) -> dict[str, float]:
    true, called = np.concatenate(truth), np.concatenate(predicted)
    true, called = true[true != UNLABELLED], called[true != UNLABELLED]
    both, in_truth, in_called = (np.bincount(x, minlength=len(CLASSES)) for x in (true[true == called], true, called))
    present = in_truth + in_called > 0
    both, sizes = both[present], (in_truth + in_called)[present]
    overlap = both / (sizes - both)
    errors_s = [error for pair in zip(truth, predicted, strict=True) for error in _boundary_errors_s(*pair)]
    return {
        "share of steps": float(np.mean(true == called)),
        "IoU": float(overlap.mean()),
        # The paper's form, which a class that is missed altogether drops out of.
        "IoU, classes found only": float(overlap[both > 0].mean()) if both.any() else 0.0,
        "macro F1": float((2 * both / sizes).mean()),
        "boundary error, mean s": float(np.mean(errors_s or [0])),
        "boundary error, median s": float(np.median(errors_s or [0])),
    }


def _boundary_errors_s(truth: Classes, predicted: Classes) -> list[float]:
    """From each true change of class to the nearest predicted one."""
    found = np.array([0, *(stop for *_, stop in segments_of(predicted))])
    changes = [start for _, start, _ in segments_of(truth)[1:] if UNLABELLED not in truth[start - 1 : start + 1]]
    return [float(np.abs(found - step).min()) / RATE_HZ for step in changes]
