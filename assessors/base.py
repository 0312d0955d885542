"""What an assessor is, and what it is allowed to see."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from assessors.results import Result
from recordings.corrections import Corrections, read_corrections
from recordings.flight import Flight
from recordings.marks import EXERCISE, INSTRUCTOR, INTERRUPTION, UPSET, Label
from recordings.streams import Stream
from scenarios.aircraft import AircraftProfile, load_profile, profile_for
from scenarios.briefing import Briefing
from scenarios.standards import STANDARDS, Standard


@dataclass(frozen=True)
class Evidence:
    """A whole flight, or a window of one. The labels that say what was planted (leg, skill, lapse) are not here."""

    streams: Mapping[str, Stream]
    interruptions: Sequence[Label]
    upsets: Sequence[Label]  # what a lesson did to the aircraft
    calls: Sequence[Label]  # the exercises that a lesson called for
    instructor_flew_s: Sequence[tuple[float, float]]
    standard: Standard
    simulated: bool
    source: str
    aircraft: str | None
    profile: AircraftProfile | None
    briefing: Briefing | None
    corrections: Corrections

    @classmethod
    def of(cls, flight: Flight, standard: str | None = None) -> "Evidence":
        origin, corrections = flight.manifest.origin, read_corrections(flight.folder)
        briefing = Briefing.model_validate(origin.briefing) if origin.briefing else None
        if corrections.aircraft:
            profile: AircraftProfile | None = load_profile(corrections.aircraft)
        else:
            profile = briefing.aircraft if briefing and briefing.speeds_known else profile_for(origin.aircraft)
        interruptions, upsets, calls, handovers = (
            [x for x in flight.labels if x.name == name] for name in (INTERRUPTION, UPSET, EXERCISE, INSTRUCTOR)
        )
        return cls(
            flight.streams,
            interruptions,
            upsets,
            calls,
            [*((x.start_s, x.end_s) for x in handovers), *corrections.instructor_flew_s],
            STANDARDS[standard or corrections.standard or (briefing.standard if briefing else "private")],
            origin.simulated,
            origin.source,
            origin.aircraft,
            profile,
            briefing,
            corrections,
        )


class NotApplicableError(Exception):
    """This flight has nothing for the assessor. The message says what would."""


@dataclass(frozen=True)
class Assessor:
    name: str  # of its result in an assessment, too
    assess: Callable[[Evidence, Mapping[str, Result]], Result]
    streams: tuple[str, ...]
    earlier: tuple[str, ...] = ()  # the assessors whose results it is given
    look_back_s: float | None = None  # how much of a live flight it needs; None is the whole flight
