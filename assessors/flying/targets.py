"""What the pilot was aiming for: as corrected by an instructor, as briefed, or else as assumed."""

from collections.abc import Sequence

import numpy as np

from assessors.base import Evidence
from assessors.flying.bands import Band, around
from assessors.flying.elements import Element
from assessors.flying.results import Target
from assessors.flying.scorecard import Scorecard
from assessors.flying.track import Track
from assessors.series import median
from scenarios.standards import STEADY_SPEED, Tolerance

USUAL_CIRCUIT_FT = 1000
NEAR_USUAL_FT = 150
AIRSPEED_ERROR_KT = 2  # of a real installation; a simulator's has none
SPEED_NAMES = {
    "climb_kt": "climb speed",
    "downwind_kt": "downwind speed",
    "approach_kt": "approach speed",
    "glide_kt": "glide speed",
    "ils_kt": "instrument approach speed",
}


def speed_target(evidence: Evidence, speed: str) -> Target | None:
    """`speed` is one of a profile's. None where the aircraft has no profile and nobody has said."""
    name, briefing = SPEED_NAMES[speed], evidence.briefing
    if corrected_kt := getattr(evidence.corrections, speed, None):
        return Target(name=name, value=corrected_kt, unit="kt", basis="as corrected")
    if evidence.profile is None:
        return None
    if briefing and briefing.aircraft == evidence.profile:
        value_kt = briefing.approach_kt if speed == "approach_kt" else getattr(briefing.aircraft.speeds, speed)
        return Target(name=name, value=value_kt, unit="kt", basis="as briefed")
    value_kt = getattr(evidence.profile.speeds, speed)
    return Target(name=name, value=value_kt, unit="kt", basis=f"assumed for the {evidence.profile.name}")


def circuit_height(evidence: Evidence, flown_ft: Sequence[float]) -> Target:
    """`flown_ft` has a height for each downwind at one airfield. Fields set their own circuit heights, and no
    table has them, so a pilot who is well away from the usual one is taken to know better."""
    typical_ft = median(np.array(flown_ft))
    usual_ft = evidence.profile.circuit.height_ft if evidence.profile else USUAL_CIRCUIT_FT
    if evidence.corrections.circuit_height_ft:
        value_ft, basis = evidence.corrections.circuit_height_ft, "as corrected"
    elif evidence.briefing:
        value_ft, basis = evidence.briefing.circuit.height_ft, "as briefed"
    elif abs(typical_ft - usual_ft) <= NEAR_USUAL_FT:
        value_ft, basis = usual_ft, "assumed to be the usual one"
    else:
        value_ft, basis = round(typical_ft, -2), "assumed from the height flown"
    return Target(name="circuit height", value=value_ft, unit="ft", basis=basis)


def hold_speed(
    card: Scorecard,
    element: Element,
    phase: str,
    track: Track,
    window: slice,
    target: Target | None,
    tolerance: Tolerance,
    up_to_kt: float | None = None,
    *,
    listed: bool = True,
) -> None:
    """Against the target, or for steadiness alone where there is none. Ground speed never stands in.
    A target that is only this manoeuvre's own is not `listed` among the flight's."""
    airspeed_kt = track.airspeed_kt[window]
    if target:
        band = around(card.use(target) if listed else target, tolerance, ("slow", "fast"), up_to_kt)
    else:
        band = _steady(median(airspeed_kt[track.hand_flown[window]]))
    error_kt = 0 if track.is_exact or not target else AIRSPEED_ERROR_KT
    card.hold(
        element,
        phase,
        track,
        window,
        airspeed_kt,
        band,
        error=error_kt,
        needs="airspeed",
        channel="airspeed_kt",
        corridor=(band.low, band.high),
    )


def _steady(usual_kt: float) -> Band:
    return Band(
        usual_kt - STEADY_SPEED.below,
        usual_kt,
        usual_kt,
        usual_kt + STEADY_SPEED.above,
        lambda value: f"{abs(value - usual_kt):.0f} kt {'over' if value > usual_kt else 'under'} the leg's usual speed",
        lambda _: f"limit {STEADY_SPEED.above:.0f} kt",
        STEADY_SPEED.source,
        f" With no target known, this is steadiness about {usual_kt:.0f} kt.",
    )
