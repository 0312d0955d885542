"""Commands that train, evaluate and list models."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from downwind.commands.shared import AsJson, print_json

if TYPE_CHECKING:
    from workflows.training import Choice

Assessor = Annotated[str, typer.Argument(help="maneuvers or stick.")]
Studies = Annotated[list[str] | None, typer.Option("--study", help="Only this study's flights. May be repeated.")]
Pilots = Annotated[list[str] | None, typer.Option("--pilot", metavar="ID", help="Only this pilot's. May be repeated.")]
Simulated = Annotated[bool | None, typer.Option("--virtual/--real", help="Only flights of this kind.")]
Rehearse = Annotated[
    str | None,
    typer.Option("--fly", metavar="PLAN", help="First have virtual pilots fly this plan, and use those flights."),
]
Folds = Annotated[int, typer.Option(min=2, max=1000, help="Groups of pilots, each held out in turn.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31)]


def train(
    assessor: Assessor,
    study: Studies = None,
    pilot: Pilots = None,
    simulated: Simulated = None,
    fly: Rehearse = None,
    folds: Folds = 5,
    seed: Seed = 0,
    to: Annotated[Path | None, typer.Option(help="Write it to this folder, and not among your models.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train a model. It comes into use only if it clearly beats chance on unseen pilots."""
    from tui.models import card_text, progress_bar
    from workflows import training

    choice = _choose(assessor, study, pilot, simulated, fly)
    with progress_bar() as report:
        model = training.train(assessor, choice, folds, seed, report, to)
    if as_json:
        print_json(model.card.model_dump(mode="json"))
    else:
        print(card_text(model))


def evaluate(
    assessor: Assessor,
    study: Studies = None,
    pilot: Pilots = None,
    simulated: Simulated = None,
    fly: Rehearse = None,
    folds: Folds = 5,
    seed: Seed = 0,
    in_use: Annotated[bool, typer.Option("--in-use", help="Score the model in use, and train nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Score a method on unseen pilots, beside chance, a baseline and the leak controls."""
    from tui.models import progress_bar, scores_text
    from workflows import training

    choice = _choose(assessor, study, pilot, simulated, fly)
    with progress_bar() as report:
        if in_use:
            scores, source = training.evaluate_in_use(assessor, choice, seed, report)
        else:
            scores, source = training.evaluate(assessor, choice, folds, seed, report)
    if as_json:
        print_json({"data": source, **scores.model_dump(mode="json")})
    else:
        print(scores_text(scores, source))


def models(
    assessor: Annotated[str | None, typer.Argument(help="Print the cards of this one's models.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the models, and which flights each one judges."""
    from tui.models import card_text, shelf_text
    from workflows.models import models

    found = models(assessor)
    if as_json:
        print_json(
            [{"folder": str(model.folder), "judges": use, **model.card.model_dump(mode="json")} for model, use in found]
        )
    else:
        print("\n\n".join(card_text(model) for model, _ in found) if assessor and found else shelf_text(found))


def _choose(
    assessor: str, studies: list[str] | None, pilots: list[str] | None, simulated: bool | None, plan: str | None
) -> "Choice":
    from workflows.training import Choice, rehearsed

    if plan:
        from tui.live import TerminalDesk

        return rehearsed(assessor, plan, TerminalDesk())
    return Choice(tuple(studies or ()), tuple(pilots or ()), simulated)
