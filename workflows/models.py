"""The models on the shelf, and what each is used for."""

from assessors.models import shelf
from assessors.models.card import read_card
from assessors.models.task import TASK_MODULES
from recordings.errors import DownwindError, did_you_mean


def models(assessor: str | None = None) -> list[tuple[shelf.Model, str]]:
    if assessor and assessor not in TASK_MODULES:
        raise DownwindError(f"There is no trainable assessor '{assessor}'. {did_you_mean(assessor, TASK_MODULES)}")
    found = []
    for folder in shelf.folders(assessor or "*"):
        model = shelf.Model(folder, read_card(folder))
        real, virtual = (shelf.model_for(model.card.assessor, simulated=kind) == model for kind in (False, True))
        use = (
            "all flights"
            if real and virtual
            else "real flights"
            if real
            else "virtual flights"
            if virtual
            else "nothing"
        )
        found.append((model, use))
    return found
