"""One lesson: check everything, set the simulator up, fly, record and seal."""

import secrets
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from threading import Event

from recordings.errors import DownwindError
from recordings.flight import Flight
from recordings.kinds import AircraftState
from recordings.manifest import Origin, checked_pilot
from scenarios.aircraft import load_profile
from scenarios.airports import find_runway
from scenarios.briefing import Briefing
from scenarios.scenario import load_scenario
from simlink.clock import VirtualClock, WallClock
from simlink.jsbsim_driver import JSBSimDriver, model_type
from simlink.pilot import VirtualPilot
from simlink.pilot.skill import person_of_skill
from simlink.recording.take import Take
from simlink.runner import Runner
from simlink.start import starting_place

DEFAULT_AIRCRAFT = "t6"
PROGRESS_EVERY_S = 0.5


@dataclass(frozen=True)
class LessonRequest:
    """What is left as None comes from the scenario."""

    scenario: str
    level: int | None = None
    pilot: str | None = None
    aircraft: str | None = None
    airport: str | None = None
    runway: str | None = None
    virtual: str | None = None
    speed: float | None = None
    seed: int | None = None


@dataclass(frozen=True)
class Progress:
    briefing: Briefing
    elapsed_s: float
    leg: str
    state: AircraftState


DEMO = LessonRequest("circuit", level=2, pilot="demo", virtual="novice", seed=2)


def fly_lesson(
    request: LessonRequest,
    on_progress: Callable[[Progress], None] = lambda _: None,
    stop: Event | None = None,
) -> Flight:
    scenario = load_scenario(request.scenario)
    level = request.level or scenario.level
    seed = secrets.randbelow(10**6) if request.seed is None else request.seed
    # The scenario's runway belongs to the scenario's airport.
    elsewhere = request.airport is not None and request.airport.strip().upper() != scenario.airport
    runway = find_runway(
        request.airport or scenario.airport, request.runway or (None if elsewhere else scenario.runway)
    )
    briefing = scenario.brief(load_profile(request.aircraft or scenario.aircraft or DEFAULT_AIRCRAFT), runway, level)
    if request.virtual is None:
        raise DownwindError("JSBSim has no cockpit for a person to fly in. Add --virtual novice, average or expert.")
    aircraft_type = model_type(briefing.aircraft)
    # Each part has its own generator, so that one seed gives the same air whoever is flying in it.
    skill = person_of_skill(request.virtual, Random(f"person {seed}"))
    pilot = VirtualPilot(briefing, aircraft_type, skill, Random(f"pilot {seed}"))
    lesson: dict[str, str | int] = {
        "scenario": Path(request.scenario).stem.lower(),
        "level": level,
        "seed": seed,
    }
    origin = Origin(
        pilot=checked_pilot(request.pilot) or f"virtual-{request.virtual}",
        source=JSBSimDriver.name,
        started_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
        aircraft=briefing.aircraft.name,
        simulated=True,
        lesson=lesson,
        briefing=briefing.model_dump(mode="json"),
    )
    clock = WallClock(request.speed) if request.speed else VirtualClock()

    with closing(JSBSimDriver(aircraft_type, clock, Random(f"air {seed}"))) as simulator:
        simulator.use_runway(runway)
        simulator.set_weather(briefing.weather)
        simulator.place(starting_place(briefing))
        simulator.pause(False)
        with Take(origin, patient=request.speed is None) as take:
            runner = Runner(briefing, scenario.time_limit_s, take.source, simulated=True)
            frame = simulator.next_frame()
            start_s = reported_s = frame.time_s
            for name, value in (lesson | {"skill": request.virtual}).items():
                take.source.label(name, value, start_s)
            while not (ending := runner.step(frame) or ("stopped" if stop and stop.is_set() else None)):
                assert frame.state
                simulator.fly(pilot.step(frame.state))
                take.source.label("lapse", pilot.unwatched, frame.time_s)
                if frame.time_s >= reported_s:
                    reported_s += PROGRESS_EVERY_S
                    take.check()
                    on_progress(Progress(briefing, frame.time_s - start_s, runner.legs.leg, frame.state))
                frame = simulator.next_frame()
            take.source.event("end", frame.time_s, reason=ending)
    assert take.flight
    return take.flight
