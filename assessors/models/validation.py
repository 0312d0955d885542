"""Judging a task on pilots that it has not seen, beside chance, a baseline and the leak controls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from assessors.models.card import Scores
from assessors.models.task import UNLABELLED, Classes, Examples, Task
from recordings.errors import DownwindError
from recordings.streams import Floats

FEWEST_PILOTS = 4
RESAMPLES = 2000
CLEAR_MARGIN = 0.05  # over chance, at the bottom of the interval
MOST_CONTROL_UNITS = 20000


@dataclass(frozen=True, eq=False)
class Item:
    flight: str
    pilot: str
    order: int  # among this pilot's flights
    examples: Examples


def folds_by_pilot(items: Sequence[Item], count: int, seed: int) -> list[tuple[str, ...]]:
    """Dealt out class by class, since a pilot may have only one."""
    pilots = sorted({item.pilot for item in items})
    if len(pilots) < FEWEST_PILOTS:
        raise DownwindError(
            f"A model is judged on pilots that it has not seen, which takes at least {FEWEST_PILOTS}. "
            f"These flights have {len(pilots)}: {', '.join(pilots)}."
        )
    np.random.default_rng(seed).shuffle(pilots)

    def commonest(pilot: str) -> int:
        labels = np.concatenate([item.examples.labels for item in items if item.pilot == pilot])
        return int(np.bincount(labels[labels != UNLABELLED], minlength=1).argmax())

    pilots.sort(key=commonest)
    return [tuple(pilots[fold :: min(count, len(pilots))]) for fold in range(min(count, len(pilots)))]


def cross_validate(
    task: Task, items: Sequence[Item], folds: Sequence[tuple[str, ...]], seed: int, progress: Callable[[float], None]
) -> Scores:
    fold_of = np.array([next(n for n, fold in enumerate(folds) if item.pilot in fold) for item in items])
    predicted = _held_out(task, items, fold_of, seed, progress)
    controls = _controls(task, items, fold_of, seed)
    if task.quick:
        mixed = np.random.default_rng(seed).permutation(len(items)) % len(folds)
        flattered = _held_out(task, items, mixed, seed, lambda _: None)
        controls["mixed folds (pilots seen in training)"] = _balanced(_confusions(task, items, flattered).sum(axis=0))
    return score(task, items, predicted, controls, seed)


def score(
    task: Task, items: Sequence[Item], predicted: Sequence[Classes], controls: dict[str, float], seed: int
) -> Scores:
    by_pilot = _confusions(task, items, predicted)
    total = by_pilot.sum(axis=0)
    present = np.count_nonzero(total.sum(axis=1))
    if present < 2:
        raise DownwindError(f"These flights have only one class, so there is nothing to tell apart. {task.needs}")
    draws = np.random.default_rng(seed).integers(len(by_pilot), size=(RESAMPLES, len(by_pilot)))
    low, high = np.percentile([_balanced(by_pilot[draw].sum(axis=0)) for draw in draws], (2.5, 97.5)).tolist()
    return Scores(
        classes=task.classes,
        confusion=total.tolist(),
        accuracy=_balanced(total),
        interval=(low, high),
        plain_accuracy=float(np.trace(total) / total.sum()),
        chance=1 / present,
        controls=controls,
        extra=task.measures([item.examples.labels for item in items], predicted),
    )


def verdict(scores: Scores) -> tuple[bool, str]:
    figures = f"{scores.accuracy:.2f} on unseen pilots (at least {scores.interval[0]:.2f})"
    figures += f", where chance is {scores.chance:.2f}"
    if scores.interval[0] < scores.chance + CLEAR_MARGIN:
        return False, f"Not put to use: {figures}. More pilots would narrow the interval."
    leaks = [name for name, value in scores.controls.items() if name.endswith("alone") and value >= scores.interval[0]]
    caution = f" But {' and '.join(leaks)} did as well, so it may have learnt only that." if leaks else ""
    return True, f"In use: {figures}.{caution}"


def _held_out(
    task: Task, items: Sequence[Item], fold_of: NDArray[np.int_], seed: int, progress: Callable[[float], None]
) -> list[Classes]:
    predicted: dict[int, Classes] = {}
    folds = np.unique(fold_of).tolist()
    for number, fold in enumerate(folds):
        training = [item.examples for item, each in zip(items, fold_of, strict=True) if each != fold]
        fitted = task.fit(training, seed, lambda share, number=number: progress((number + share) / len(folds)))  # type: ignore[misc]
        predicted |= {
            row: fitted.predict(items[row].examples.inputs) for row in np.flatnonzero(fold_of == fold).tolist()
        }
    return [predicted[row] for row in range(len(items))]


def _controls(task: Task, items: Sequence[Item], fold_of: NDArray[np.int_], seed: int) -> dict[str, float]:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.tree import DecisionTreeClassifier

    examples = [item.examples for item in items]
    labels = np.concatenate([each.labels for each in examples])
    folds = np.repeat(fold_of, [len(each.labels) for each in examples])
    orders = np.repeat([float(item.order) for item in items], [len(each.labels) for each in examples])
    # A tree for the leaks, since time or order could give a label away in any pattern.
    tree = DecisionTreeClassifier(max_leaf_nodes=4 * len(task.classes), class_weight="balanced", random_state=seed)
    linear = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, class_weight="balanced", max_iter=2000))
    trials = {
        "linear baseline": (linear, np.concatenate([each.features for each in examples])),
        "elapsed time alone": (tree, np.concatenate([each.time_s for each in examples])[:, None]),
        "flight order alone": (tree, orders[:, None]),
    }
    if aircraft := [each.aircraft for each in examples if each.aircraft is not None]:
        trials["aircraft data alone"] = (linear, np.concatenate(aircraft))

    def accuracy(name: str, features: Floats) -> float:
        confusion = np.zeros((len(task.classes),) * 2, int)
        for fold in np.unique(folds):
            train, test = (np.flatnonzero((labels != UNLABELLED) & side) for side in (folds != fold, folds == fold))
            train = np.random.default_rng(seed).permutation(train)[:MOST_CONTROL_UNITS]
            if len(test) and len(np.unique(labels[train])) > 1:
                guesses = trials[name][0].fit(features[train], labels[train]).predict(features[test])
                np.add.at(confusion, (labels[test], guesses), 1)
        return _balanced(confusion)

    return {name: accuracy(name, np.nan_to_num(features)) for name, (_, features) in trials.items()}


def _confusions(task: Task, items: Sequence[Item], predicted: Sequence[Classes]) -> NDArray[np.int_]:
    """One matrix for each pilot."""
    pilots = sorted({item.pilot for item in items})
    confusions = np.zeros((len(pilots), len(task.classes), len(task.classes)), int)
    for item, guesses in zip(items, predicted, strict=True):
        labelled = item.examples.labels != UNLABELLED
        np.add.at(confusions[pilots.index(item.pilot)], (item.examples.labels[labelled], guesses[labelled]), 1)
    return confusions


def _balanced(confusion: NDArray[np.int_]) -> float:
    totals = confusion.sum(axis=1)
    return float(np.mean(np.diag(confusion)[totals > 0] / totals[totals > 0])) if totals.any() else 0.0
