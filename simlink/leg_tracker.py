"""Which leg the aircraft is on, as the flight goes. The assessor finds legs for itself, with hindsight."""

from recordings.kinds import AircraftState
from recordings.units import signed_deg
from scenarios.legs import CIRCUIT, TURN_DEG, Leg
from scenarios.runway import Runway

SCREEN_HEIGHT_FT = 50  # where a take-off ends and a landing begins
GO_AROUND_CLIMB_FT = 200


class LegTracker:
    def __init__(self, runway: Runway, leg: Leg) -> None:
        self.leg = leg
        self.landings = 0
        self._runway = runway
        self._side = 0.0  # of the first turn, which may not be the one that was briefed
        self._lowest_ft = float("inf")
        self._touched = False

    def step(self, state: AircraftState) -> Leg:
        leg = self._next(state)
        if leg != self.leg:
            self.leg, self._lowest_ft, self._touched = leg, float("inf"), False
        if leg == Leg.LANDING and state.on_ground == 1 and not self._touched:
            self._touched = True
            self.landings += 1
        return leg

    def _next(self, state: AircraftState) -> Leg:
        # Radio height only near the ground: hills under the circuit are not the field.
        height_ft = state.altitude_ft - self._runway.elevation_ft
        self._lowest_ft = min(self._lowest_ft, height_ft)
        off_course_deg = signed_deg(state.track_deg - self._runway.course_deg)
        if self.leg == Leg.TAKE_OFF:
            return Leg.DEPARTURE if state.height_ft > SCREEN_HEIGHT_FT else self.leg
        if self.leg == Leg.LANDING and self._touched:
            return Leg.DEPARTURE if state.height_ft > SCREEN_HEIGHT_FT else self.leg
        if state.on_ground == 1:
            return Leg.LANDING
        if self.leg in (Leg.FINAL, Leg.LANDING):
            if height_ft > self._lowest_ft + GO_AROUND_CLIMB_FT:
                return Leg.GO_AROUND
            return Leg.LANDING if height_ft < SCREEN_HEIGHT_FT else self.leg
        if self.leg in (Leg.DEPARTURE, Leg.GO_AROUND):
            self._side = 1.0 if off_course_deg > 0 else -1.0
            return Leg.CROSSWIND if abs(off_course_deg) > TURN_DEG / 2 else self.leg
        if self.leg in CIRCUIT:
            index = CIRCUIT.index(self.leg)
            if signed_deg(self._side * off_course_deg - TURN_DEG * index) > TURN_DEG / 2:
                return CIRCUIT[index + 1]
        return self.leg
