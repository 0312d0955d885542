"""Takes each pilot through what they have not yet flown."""

from dataclasses import dataclass, replace
from random import Random

from recordings.additions import add_to_flight
from recordings.flight import Flight
from recordings.manifest import Addition
from recordings.marks import Event
from scenarios.plan import Step
from simlink.sensors.rig import Rig
from workflows.desk import Desk
from workflows.lesson import NotBegunError, fly_with
from workflows.study import questions
from workflows.study.review import FLOWN_TO_THE_END, best_attempt, ending, is_rated
from workflows.study.setup import Attempts, Seat, Study, chosen
from workflows.wearing import sensors

# These are flown again without being asked for. A time limit might only be reached again.
UNFINISHED = ("stopped", "error", "simulator lost", "recording cut short")


@dataclass(frozen=True)
class _Task:
    step: Step
    attempts: int = 0
    unrated: Flight | None = None  # flown already, and only the rating is wanted


def run_study(study: Study, desk: Desk) -> None:
    """Returns early, with everything so far saved, when the desk says stop."""
    attempts = study.flights()
    to_do = [(seat, tasks) for seat in chosen(study) if (tasks := _tasks(study, seat, attempts))]
    live = study.request.clock is None and any(not seat.virtual for seat, _ in to_do)
    with sensors(study.rig, live=live) as rig:
        _run(study, to_do, attempts, desk, rig)


def _run(study: Study, to_do: list[tuple[Seat, list[_Task]]], attempts: Attempts, desk: Desk, rig: Rig | None) -> None:
    total, done = sum(task.step.lesson is not None for _, tasks in to_do for task in tasks), 0
    for seat, tasks in to_do:
        if not seat.virtual:
            desk.wait(f"{seat.id} is next, from step {seat.steps.index(tasks[0].step) + 1} of {len(seat.steps)}.")
        earlier = (x.origin.lesson or {} for (pilot, _), each in attempts.items() if pilot == seat.id for x in each)
        experience = next((x["experience"] for x in earlier if "experience" in x), None) or questions.experience(
            seat, desk
        )
        for task in tasks:
            desk.count(done, total, f"{seat.id}: {task.step.key}")
            if task.step.lesson is None:
                if not seat.virtual:
                    desk.wait(f"Break: {task.step.block.minutes or 5:g} minutes.")
                continue
            if task.unrated:
                _rate(study, task.unrated, None, desk)
            else:
                lesson = study.lesson(seat, task.step, task.attempts)
                try:
                    flown = fly_with(
                        replace(lesson, tags=lesson.tags | {"experience": experience}),
                        desk,
                        None if seat.virtual else rig,
                    )
                except NotBegunError:
                    return
                if task.step.block.kind != "rest" and ending(flown.flight) in FLOWN_TO_THE_END:
                    _rate(
                        study, flown.flight, flown.virtual_pilot.mind.task_load() if flown.virtual_pilot else None, desk
                    )
            if desk.stop.is_set():
                return
            done += 1
    desk.count(done, total, "Done")


def _tasks(study: Study, seat: Seat, attempts: Attempts) -> list[_Task]:
    tasks: list[_Task] = []
    for number, step in enumerate(seat.steps):
        tries = attempts.get((seat.id, step.key), [])
        flight, faults = best_attempt(tries, study.plan)
        if step.lesson is None:
            # A break is taken only between two things that are still to do.
            if tasks and tasks[-1].step.lesson:
                tasks.append(_Task(step))
        elif (
            flight is None
            or ending(flight) in UNFINISHED
            or (faults and study.request.repeat and step.block.kind != "practice")
        ):
            tasks.append(_Task(step, len(tries)))
        elif step.block.kind != "rest" and ending(flight) in FLOWN_TO_THE_END and not is_rated(flight):
            # A rating can wait for an interruption, but not until other flights have come between.
            later = any(attempts.get((seat.id, other.key)) for other in seat.steps[number + 1 :])
            if not later and not seat.virtual:
                tasks.append(_Task(step, unrated=flight))
            elif study.request.repeat or seat.virtual:
                tasks.append(_Task(step, len(tries)))
    return tasks[:-1] if tasks and tasks[-1].step.lesson is None else tasks


def _rate(study: Study, flight: Flight, felt: dict[str, int] | None, desk: Desk) -> None:
    weighted = study.plan.tlx == "weighted"
    rating = questions.task_load(felt) if felt else questions.ask_task_load(desk, Random(flight.id), weighted=weighted)
    if rating and flight.folder:
        rated = Flight(flight.manifest, {}, events=[Event("rating", flight.duration_s, rating)])
        add_to_flight(flight.folder, rated, Addition(f"tlx-{flight.id}", "nasa-tlx", flight.duration_s, [], []))
