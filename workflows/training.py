"""Training a model on flights from the logbook, and evaluating one."""

import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from assessors.models import shelf, validation
from assessors.models.card import CARD_FILE, Card, Scores
from assessors.models.task import UNLABELLED, Task, load_task
from assessors.models.validation import Item
from assessors.results import TrainedOn
from recordings.errors import DownwindError
from recordings.files import OWNER_ONLY, home, private_folder
from recordings.logbook import list_flights
from recordings.manifest import Manifest
from recordings.store import open_sealed
from workflows.desk import Desk

LEAST_AGREEMENT = 0.99  # between a model as trained and as exported

# What is being done, and the share of it that is done.
Report = Callable[[str, float], None]


@dataclass(frozen=True)
class Choice:
    """Which flights. Left empty, it is all of them."""

    studies: tuple[str, ...] = ()
    pilots: tuple[str, ...] = ()
    simulated: bool | None = None

    def flights(self) -> list[Manifest]:
        studies = {Path(study).stem.lower() for study in self.studies}
        return [
            manifest
            for manifest in list_flights().flights
            if (origin := manifest.origin).pilot is not None
            and self.simulated in (None, origin.simulated)
            and (not self.pilots or origin.pilot in self.pilots)
            and (not studies or (origin.lesson or {}).get("study") in studies)
        ]


def rehearsed(assessor: str, plan: str, desk: Desk) -> Choice:
    """Have virtual pilots fly whatever of a plan they have not flown yet."""
    from workflows.study.session import run_study
    from workflows.study.setup import MIXED, StudyRequest, open_study

    task = load_task(assessor)
    study = open_study(StudyRequest(plan, virtual=MIXED, body=task.uses_body))
    run_study(study, desk)
    if desk.stop.is_set():
        raise DownwindError("Stopped before the flights were flown. The same command goes on from here.")
    return Choice((study.name,), simulated=True)


def train(assessor: str, choice: Choice, folds: int, seed: int, report: Report, to: Path | None = None) -> shelf.Model:
    """The model is kept whatever it scores, but is used only if it clearly beats chance."""
    if to and to.exists() and not (to / CARD_FILE).exists():
        raise DownwindError(f"{to} exists and is not a model. Name a new folder.")
    task = load_task(assessor)
    items, simulated = _gather(task, choice, report)
    held_out = validation.folds_by_pilot(items, folds, seed)
    scores = validation.cross_validate(
        task, items, held_out, seed, lambda share: report("Judging on unseen pilots", share)
    )
    fitted = task.fit([item.examples for item in items], seed, lambda share: report("Training on every pilot", share))
    accepted, verdict = validation.verdict(scores)

    now = datetime.now(UTC)
    folder = to or private_folder("models") / assessor / f"{now:%Y%m%d-%H%M%S-%f}"
    folder.parent.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".training-", dir=folder.parent) as scratch:
        (draft := Path(scratch) / "new").mkdir(OWNER_ONLY)
        card = Card(
            assessor=assessor,
            made_at=now.isoformat(timespec="seconds"),
            trained_on=_trained_on(task, simulated),
            flights={pilot: tuple(x.flight for x in items if x.pilot == pilot) for fold in held_out for pilot in fold},
            folds=tuple(held_out),
            seed=seed,
            scores=scores,
            accepted=accepted,
            verdict=verdict,
            settings=fitted.export(draft),
        )
        exported, sample = shelf.Model(draft, card), [item.examples.inputs for item in items[:: 1 + len(items) // 40]]
        agreement = np.concatenate(
            [task.predict(exported, inputs) == fitted.predict(inputs) for inputs in sample]
        ).mean()
        if agreement < LEAST_AGREEMENT:
            raise RuntimeError(
                f"The exported model agrees with the trained one on only {agreement:.1%} of its examples"
            )
        (draft / CARD_FILE).write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")
        if folder.exists():
            folder.rename(Path(scratch) / "old")
        draft.rename(folder)
    return shelf.Model(folder, card)


def evaluate(assessor: str, choice: Choice, folds: int, seed: int, report: Report) -> tuple[Scores, TrainedOn]:
    """Cross-validate by pilot, and keep nothing."""
    task = load_task(assessor)
    items, simulated = _gather(task, choice, report)
    held_out = validation.folds_by_pilot(items, folds, seed)
    scores = validation.cross_validate(
        task, items, held_out, seed, lambda share: report("Judging on unseen pilots", share)
    )
    return scores, _trained_on(task, simulated)


def evaluate_in_use(assessor: str, choice: Choice, seed: int, report: Report) -> tuple[Scores, TrainedOn]:
    """Score the model that is in use, on those of the flights whose pilots it has never seen."""
    task = load_task(assessor)
    items, simulated = _gather(task, choice, report)
    model = shelf.model_for(assessor, simulated=simulated)
    if model is None:
        raise DownwindError(f"No {assessor} model may judge these flights. Train one: `downwind train {assessor}`.")
    unseen = [item for item in items if item.pilot not in model.card.flights]
    if not unseen:
        raise DownwindError("The model was trained on all of these pilots. Choose others, or leave out --in-use.")
    predicted = [task.predict(model, item.examples.inputs) for item in unseen]
    return validation.score(task, unseen, predicted, {}, seed), _trained_on(task, simulated)


def _trained_on(task: Task, simulated: bool) -> TrainedOn:
    return "people" if not simulated else "simulated-people" if task.about == "people" else "simulated-flights"


def _gather(task: Task, choice: Choice, report: Report) -> tuple[list[Item], bool]:
    manifests, items = choice.flights(), []
    flown: Counter[str] = Counter()
    kinds = set()
    for number, manifest in enumerate(manifests):
        report("Reading flights", number / len(manifests))
        pilot = manifest.origin.pilot or ""
        flown[pilot] += 1
        examples = task.examples(open_sealed(home() / "flights" / manifest.id))
        if examples and (examples.labels != UNLABELLED).any():
            items.append(Item(manifest.id, pilot, flown[pilot], examples))
            kinds.add(manifest.origin.simulated or any(entry.simulated for entry in manifest.streams.values()))
    if not items:
        raise DownwindError(f"None of the {len(manifests)} flights with a pilot's id has examples. {task.needs}")
    if len(kinds) > 1:
        raise DownwindError("Real and virtual flights are never mixed. Add --real or --virtual, or choose a --study.")
    return items, kinds.pop()
