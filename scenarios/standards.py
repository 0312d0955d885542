"""The tolerances that flying is graded against, each with its source."""

from dataclasses import dataclass
from math import inf

PRIVATE = "FAA-S-ACS-6C"
INSTRUMENT = "FAA-S-ACS-8C"
STABILISED = "Flight Safety Foundation ALAR 7.1"
NGAFID = "NGAFID"
OURS = "Downwind's own"

# The standards fail a consistent or uncorrected error, not a brief one. How brief is ours.
BRIEF_S = 3.0


@dataclass(frozen=True)
class Tolerance:
    """How far below and above its target a value may be."""

    below: float
    above: float
    unit: str
    source: str


CLIMB_SPEED = Tolerance(5, 10, "kt", PRIVATE)
CIRCUIT_HEIGHT = Tolerance(100, 100, "ft", PRIVATE)
CIRCUIT_SPEED = Tolerance(10, 10, "kt", PRIVATE)
APPROACH_SPEED = Tolerance(5, 10, "kt", PRIVATE)
TOUCHDOWN_POINT = Tolerance(0, 400, "ft", PRIVATE)

AIRWORK_ALTITUDE = Tolerance(100, 100, "ft", PRIVATE)
AIRWORK_HEADING = Tolerance(10, 10, "°", PRIVATE)
STEEP_TURN_BANK = Tolerance(5, 5, "°", PRIVATE)
STEEP_TURN_SPEED = Tolerance(10, 10, "kt", PRIVATE)
ROLL_OUT = Tolerance(10, 10, "°", PRIVATE)
SLOW_FLIGHT_SPEED = Tolerance(0, 10, "kt", PRIVATE)

ILS_NEEDLE = Tolerance(0.75, 0.75, "of full scale", INSTRUMENT)
ILS_SPEED = Tolerance(10, 10, "kt", INSTRUMENT)

SINK_ON_FINAL = Tolerance(inf, 1000, "ft/min", STABILISED)
VISUAL_GATE_FT = 500
INSTRUMENT_GATE_FT = 1000
WINGS_LEVEL_BY_FT = 300

# The standards ask for these in words and give no number.
STEADY_SPEED = Tolerance(10, 10, "kt", OURS)
GLIDE_SPEED = Tolerance(10, 10, "kt", OURS)
SHEAR_RESPONSE = Tolerance(inf, 5, "s", OURS)
CIRCUIT_BANK = Tolerance(35, 35, "°", OURS)
BANK_ON_SHORT_FINAL = Tolerance(15, 15, "°", OURS)
VISUAL_PATH_DEG = (2.0, 8.0)
FINAL_CENTRELINE = Tolerance(2, 2, "°", OURS)
RUNWAY_CENTRELINE = Tolerance(25, 25, "ft", OURS)
TOUCHDOWN_SINK = Tolerance(inf, 400, "ft/min", OURS)
TOUCHDOWN_ALIGNMENT = Tolerance(6, 6, "°", OURS)
TOUCHDOWN_ZONE_SHARE = 1 / 3  # of the runway, and no more than the next
TOUCHDOWN_ZONE_FT = 3000

# These flag an event that was unsafe. They are not grades.
UNSAFE_BANK = Tolerance(60, 60, "°", NGAFID)
UNSAFE_PITCH = Tolerance(30, 30, "°", NGAFID)
UNSAFE_LOAD = Tolerance(1.52, 3.8, "g", NGAFID)
UNSAFE_SINK = Tolerance(inf, 1500, "ft/min", NGAFID)
UNSAFE_SINK_BELOW_FT = 500
