"""What the virtual pilot believes about the aircraft: a little late, a little wrong, and sometimes stale."""

import math
from collections import deque
from dataclasses import dataclass
from random import Random

from recordings.kinds import AircraftState
from recordings.units import FT_PER_SM, signed_deg
from scenarios.runway import Runway
from simlink.pilot.mind import Mind
from simlink.pilot.skill import Skill
from simlink.wander import Wander

INSTRUMENTS = ("altimeter", "airspeed", "heading")
LAPSE_FLOOR_FT = 350  # nearer the ground, everyone is paying attention
GOOD_VISIBILITY_SM = 8

# An average pilot's errors of judgement in good visibility: their spread, and how long one lasts.
HEIGHT_ERROR_FT, HEIGHT_ERROR_SHARE = 32, 0.09
SPEED_ERROR_KT = 2.4
LINE_ERROR_FT, LINE_ERROR_DEG = 5, 0.3
ATTITUDE_ERROR_DEG = 0.5
SLOW_ERROR_S, QUICK_ERROR_S = 25, 4
TREND_S, AVERAGING_S = 0.5, 1.5
SHEAR_NOTICED_KT, SHEAR_MEMORY_S = 10, 10


@dataclass(slots=True)
class View:
    """Positions and directions are measured from the runway's threshold and course."""

    time_s: float = 0.0
    along_ft: float = 0.0
    right_ft: float = 0.0
    height_ft: float = 0.0
    track_deg: float = 0.0
    heading_deg: float = 0.0
    airspeed_kt: float = 0.0
    acceleration_kt_s: float = 0.0
    ground_speed_kt: float = 0.0
    vertical_speed_fpm: float = 0.0
    pitch_deg: float = 0.0
    roll_deg: float = 0.0
    visibility_sm: float = 0.0
    engine_failed: bool = False
    wind_shear: bool = False
    felt: AircraftState = AircraftState()  # noqa: RUF009 - rates, slip, wheels and levers, known with no delay


class _Delay:
    def __init__(self, delay_s: float) -> None:
        self._delay_s = delay_s
        self._past: deque[AircraftState] = deque()

    def pass_on(self, state: AircraftState) -> AircraftState:
        self._past.append(state)
        while self._past[0].sim_time_s < state.sim_time_s - self._delay_s:
            self._past.popleft()
        return self._past[0]


class Senses:
    def __init__(self, runway: Runway, skill: Skill, mind: Mind, random: Random) -> None:
        self.view = View()
        self.unwatched: str | None = None
        self._runway = runway
        self._skill = skill
        self._mind = mind
        self._headwind_kt: float | None = None
        self._silent_s = 0.0
        self._random = random
        self._attitude = _Delay(skill.reaction_s)
        self._panel = _Delay(skill.scan_s)
        self._slow_errors = [Wander(random, SLOW_ERROR_S) for _ in range(3)]
        self._quick_errors = [Wander(random, QUICK_ERROR_S) for _ in range(2)]
        self._lapse_ends_s = 0.0
        self._jolting = 0.0
        self._settled_kt: float | None = None
        self._felt_kt = 0.0

    def look(self, state: AircraftState, elapsed_s: float) -> None:
        view = self.view
        attitude, panel = self._attitude.pass_on(state), self._panel.pass_on(state)
        # Close to the ground the picture outside is rich and is watched all the time.
        outside = attitude if state.height_ft < 100 else panel
        murk = max(0.0, 1 - state.visibility_sm / GOOD_VISIBILITY_SM)
        load = self._mind.load = self._load(state, murk, elapsed_s) + self._mind.extra_load
        self._notice_trouble(state, elapsed_s)
        self._lapse(state, load, elapsed_s)

        error = self._skill.misjudgement * (1 + 0.3 * load)
        height, speed, line = (error * drift.step(elapsed_s) for drift in self._slow_errors)
        pitch, roll = (error * (1 + murk) * drift.step(elapsed_s) for drift in self._quick_errors)
        along_ft, right_ft = self._runway.offsets(outside.latitude_deg, outside.longitude_deg)
        range_ft = math.hypot(min(0.0, along_ft), right_ft)
        if range_ft > state.visibility_sm * FT_PER_SM:
            line *= 1.3  # the runway is out of sight

        view.time_s, view.felt, view.visibility_sm = state.sim_time_s, state, state.visibility_sm
        view.pitch_deg = attitude.pitch_deg + ATTITUDE_ERROR_DEG * pitch * min(1.0, state.height_ft / 100)
        view.roll_deg = attitude.roll_deg + 2 * ATTITUDE_ERROR_DEG * roll * min(1.0, state.height_ft / 100)
        view.heading_deg = signed_deg(attitude.heading_deg - self._runway.course_deg)
        view.track_deg = signed_deg(attitude.track_deg - self._runway.course_deg)
        view.ground_speed_kt = outside.ground_speed_kt
        view.vertical_speed_fpm = attitude.vertical_speed_fpm
        view.along_ft = float(along_ft)
        if self.unwatched != "heading":
            spread_ft = LINE_ERROR_FT + range_ft * math.radians(LINE_ERROR_DEG)
            view.right_ft = float(right_ft) + line * spread_ft
        if self.unwatched != "altimeter":
            above_ft = outside.altitude_ft - self._runway.elevation_ft if state.height_ft > 100 else outside.height_ft
            view.height_ft = above_ft + height * min(HEIGHT_ERROR_FT, HEIGHT_ERROR_SHARE * above_ft)

        if self._settled_kt is None:
            self._settled_kt, self._felt_kt = panel.airspeed_kt, state.ground_speed_kt
        # Gusts are not chased: the seat of the pants gives the trend, and the dial its average.
        view.acceleration_kt_s = (state.ground_speed_kt - self._felt_kt) / TREND_S
        self._felt_kt += view.acceleration_kt_s * min(elapsed_s, TREND_S)
        change_kt_s = view.acceleration_kt_s + (panel.airspeed_kt - self._settled_kt) / AVERAGING_S
        self._settled_kt += change_kt_s * min(elapsed_s, TREND_S)
        if self.unwatched != "airspeed":
            view.airspeed_kt = self._settled_kt + SPEED_ERROR_KT * speed

    def _notice_trouble(self, state: AircraftState, elapsed_s: float) -> None:
        view, skill = self.view, self._skill
        self._silent_s = self._silent_s + elapsed_s if state.engine_running == 0 else 0.0
        # A shear is airspeed lost with no loss of ground speed. A turn in wind does that too.
        headwind_kt = state.true_airspeed_kt - state.ground_speed_kt
        if self._headwind_kt is None or abs(state.roll_deg) > 15 or state.on_ground:
            self._headwind_kt = headwind_kt
        self._headwind_kt += (headwind_kt - self._headwind_kt) * min(1.0, elapsed_s / SHEAR_MEMORY_S)
        failed = self._silent_s > 1 + 2 * skill.scan_s
        sheared = self._headwind_kt - headwind_kt > SHEAR_NOTICED_KT + 3 * skill.misjudgement
        if (failed and not view.engine_failed) or (sheared and not view.wind_shear):
            self._mind.startled_s = self._mind.now_s
        view.engine_failed, view.wind_shear = failed, sheared

    def _load(self, state: AircraftState, murk: float, elapsed_s: float) -> float:
        """0 in calm, clear air, and near 2 when it is rough, windy and murky at once."""
        steady_g = 1 / max(0.4, math.cos(math.radians(state.roll_deg)))
        self._jolting += min(1.0, elapsed_s / 10) * (abs(state.normal_g - steady_g) - self._jolting)
        drift_deg = 0.0 if state.on_ground else abs(signed_deg(state.track_deg - state.heading_deg))
        return (
            murk
            + 1.2 * self.view.engine_failed
            + min(0.6, 1.5 * (steady_g - 1))
            + min(0.5, 5 * self._jolting)
            + min(0.5, drift_deg / 20)
        )

    def _lapse(self, state: AircraftState, load: float, elapsed_s: float) -> None:
        if state.height_ft < LAPSE_FLOOR_FT or (self.unwatched and state.sim_time_s >= self._lapse_ends_s):
            self.unwatched = None
        elif not self.unwatched and self._random.random() < self._skill.lapses_per_min / 60 * (1 + load) * elapsed_s:
            self.unwatched = self._random.choice(INSTRUMENTS)
            self._lapse_ends_s = state.sim_time_s + self._skill.lapse_s * self._random.uniform(0.6, 1.4)
