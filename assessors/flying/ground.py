"""When the wheels were on the ground: from the simulator's flag, or else from the shape of the path."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from assessors.flying.fields import GroundTruth
from assessors.flying.track import Track
from assessors.series import after_last, first, median, rate, runs, turning_points
from recordings.streams import Floats
from recordings.units import FPS_PER_KT

AIRBORNE_FT = 60  # less than this is a bounce, a hop or GPS drift, and not a flight
TAXI_KT = 30
STOPPED_KT = 15
SHORTEST_STOP_S, VERTICAL_FPM = 1.5, 400
SLOWEST_FLYING_KT, AT_REST_KT = 40, 25  # indicated

# A descent has met the ground where it stops within this much of the roll-out's level.
FLAT_WINDOW_S, FLAT_DROP_FT = 4, 6
# In a slow log a float looks like a roll, so the wheels touch a little after the descent is seen to end.
FINE_STEP_S, FLOAT_S = 0.5, 0.9
FLOOR_FT, USUAL_SLOPE, STEEPEST_SLOPE = 10, 0.008, 0.03
TOUCH_AND_GO_SLOWING = 0.88  # of the speed on short final; a low pass keeps more
SHORTEST_TOUCH_S = 2
CERTAIN_SLOWING = 0.95  # is enough where two altitudes agree that the wheels were down
ARRESTED_SLOWING, ARRESTED_WITHIN_S = 0.75, 3
CERTAIN_FT = 8


@dataclass(frozen=True)
class GroundRun:
    """Samples `start` to `stop` (exclusive). It begins with a touchdown and ends with a lift-off, unless that
    is where the track itself begins or ends."""

    start: int
    stop: int


def valleys(track: Track) -> list[tuple[int, int, int]]:
    """Each low point of the flight, with the top before it and the top after it (or the track's own ends)."""
    altitude_ft = track.altitude_ft
    points = turning_points(altitude_ft, AIRBORNE_FT)
    first_is_top = len(points) > 1 and altitude_ft[points[0]] > altitude_ft[points[1]]
    flying = (track.ground_speed_kt > TAXI_KT) | (track.airspeed_kt > SLOWEST_FLYING_KT)
    # A top that was reached at a taxi's pace is a sloping apron, or a GPS still finding itself.
    tops = [index for index in points[0 if first_is_top else 1 :: 2] if len(points) > 1 and flying[index]]
    starts_low = not tops or altitude_ft[: tops[0] + 1].min() < altitude_ft[tops[0]] - AIRBORNE_FT
    ends_low = not tops or altitude_ft[tops[-1] :].min() < altitude_ft[tops[-1]] - AIRBORNE_FT
    edges = ([0] if starts_low else []) + tops + ([len(track) - 1] if ends_low else [])
    return [
        (before, before + int(np.argmin(altitude_ft[before : after + 1])), after) for before, after in pairwise(edges)
    ]


def ground_runs(track: Track) -> list[GroundRun]:
    if track.is_exact:
        return _from_wheels(track)
    lows = valleys(track)
    stops = {low: run for low in lows if (run := _stop_in(track, *low))}
    known = GroundTruth(track, [slice(run.start, run.stop) for run in stops.values()])
    lift_off_kt = min(
        (track.flying_speed_kt[run.stop - 1] for run in stops.values() if run.stop < len(track)), default=0.0
    )
    found = (stops.get(low) or _arrest_in(track, *low) or _touch_in(track, *low, known, lift_off_kt) for low in lows)
    return [run for run in found if run]


def _from_wheels(track: Track) -> list[GroundRun]:
    down = track["on_ground"] > 0.5
    for start, stop in runs(~down):
        level_ft = track.altitude_ft[[max(start - 1, 0), min(stop, len(track) - 1)]].max()
        if start > 0 and stop < len(track) and track.altitude_ft[start:stop].max() < level_ft + AIRBORNE_FT:
            down[start:stop] = True
    return [GroundRun(start, stop) for start, stop in runs(down)]


def _stop_in(track: Track, before: int, lowest: int, after: int) -> GroundRun | None:
    """The ground run of a valley in which the aircraft slowed to a taxi."""
    span = slice(before, after + 1)
    speed_kt = track.ground_speed_kt[span]
    slow = (speed_kt < TAXI_KT) & ~(track.airspeed_kt[span] > SLOWEST_FLYING_KT)
    # A vertical line has no ground speed either, and its top is level only for a moment.
    level_runs = runs(slow & (np.abs(track.climb_fpm[span]) < VERTICAL_FPM))
    if not any(b - a > 1 and track.weight_s[span][a:b].sum() >= SHORTEST_STOP_S for a, b in level_runs):
        return None
    # Slow over the ground may be slow flight into wind, unless it came to rest or there is an airfield here.
    airspeed_kt = track.airspeed_kt[span][slow]
    at_rest = (airspeed_kt < AT_REST_KT).any() if np.isfinite(airspeed_kt).any() else (speed_kt < 3).sum() >= 5
    if not at_rest:
        level = GroundTruth(track, []).level(lowest)
        flew_on = track.altitude_ft[[before, after]].min() > track.altitude_ft[lowest] + AIRBORNE_FT
        if not (level and abs(level.height_ft) <= 3 * level.error_ft) and (
            flew_on or speed_kt[slow].min() > STOPPED_KT
        ):
            return None
    taxiing = before + np.flatnonzero(slow & (np.abs(track.climb_fpm[span]) < 200))
    return _run_between(track, before, int(taxiing[0]), int(taxiing[-1]), after) if len(taxiing) else None


def _run_between(track: Track, before: int, first_sure: int, last_sure: int, after: int) -> GroundRun:
    """Widen a stretch that is surely on the ground, out to the touchdown and the lift-off."""
    arriving, leaving = slice(before, first_sure + 1), slice(after, last_sure - 1 if last_sure else None, -1)
    start = before + _knee(track.flown_s[arriving], track.distance_ft[arriving], track.altitude_ft[arriving])
    if start > 0 and track.step_s > FINE_STEP_S:
        start = min(track.index_at(start, FLOAT_S), first_sure)
    end = after - _knee(-track.flown_s[leaving], -track.distance_ft[leaving], track.altitude_ft[leaving])
    return GroundRun(start, end + 1)


def _knee(time_s: Floats, distance_ft: Floats, altitude_ft: Floats) -> int:
    """Where a descent meets the ground on which it ends. A take-off is the same, with time reversed."""
    height_ft = altitude_ft - median(altitude_ft[-3:])
    to_go_ft = distance_ft[-1] - distance_ft
    if height_ft.max() < AIRBORNE_FT / 2:
        return 0
    # On a runway that falls away, the roll-out is itself a gentle descent.
    rolling = (to_go_ft > 100) & (to_go_ft < 500)
    slope = np.clip(median(height_ft[rolling] / to_go_ft[rolling]), 0, STEEPEST_SLOPE) if rolling.any() else 0.0
    height_ft = height_ft - slope * np.minimum(to_go_ft, 2500)
    low = height_ft <= np.minimum(FLOOR_FT + USUAL_SLOPE * to_go_ft, AIRBORNE_FT / 2)
    flat = height_ft - np.interp(time_s + FLAT_WINDOW_S, time_s, height_ft) <= FLAT_DROP_FT
    since = after_last(height_ft > AIRBORNE_FT * 0.75, 0, len(time_s) - 1)
    landed = np.flatnonzero((low & flat)[since:])
    return since + int(landed[0]) if len(landed) else len(time_s) - 1


def _touch_in(
    track: Track, before: int, lowest: int, after: int, known: GroundTruth, lift_off_kt: float
) -> GroundRun | None:
    """The ground run of a valley that was a touch-and-go, and not a low pass, a go-around or a sag."""
    level = known.level(lowest)
    if level is None or abs(level.height_ft) > level.error_ft:
        return None
    speed_kt, altitude_ft = track.flying_speed_kt, track.altitude_ft
    floor = before + np.flatnonzero(altitude_ft[before : after + 1] < altitude_ft[lowest] + 2 * FLOOR_FT)
    slowest = int(floor[np.argmin(np.nan_to_num(speed_kt[floor], nan=np.inf))])
    run = _run_between(track, before, slowest, slowest, after)
    # The speed on short final, or in the climb where the track begins on the runway.
    high = before + np.flatnonzero(altitude_ft[before : after + 1] > altitude_ft[lowest] + AIRBORNE_FT)
    nearest = high[high < slowest][-1:] if (high < slowest).any() else high[:1]
    slowing = CERTAIN_SLOWING if level.confirmed and abs(level.height_ft) <= CERTAIN_FT else TOUCH_AND_GO_SLOWING
    slowed = speed_kt[slowest] <= max(slowing * median(speed_kt[nearest]), 0.95 * lift_off_kt)
    # Data that ends on short final, or in a level-off, has its lowest point there too.
    cut_off = run.start == 0 or run.stop == len(track)
    rolling = track.seconds(run.start, run.stop) >= (2 if cut_off else 1) * SHORTEST_TOUCH_S
    braked = speed_kt[slowest] <= ARRESTED_SLOWING * speed_kt[run.start]
    return run if slowed and rolling and (not cut_off or level.on_paving or braked) else None


def _arrest_in(track: Track, before: int, lowest: int, after: int) -> GroundRun | None:
    """A wire takes off more speed in seconds than anything in flight could, on a deck that never stops."""
    span = slice(before, after + 1)
    floor = np.flatnonzero(track.altitude_ft[span] < track.altitude_ft[lowest] + FLOOR_FT)
    if track.step_s > FINE_STEP_S or floor[0] == 0 or len(floor) < 2:
        return None
    flown_s = track.flown_s[span]
    speed_kt = rate(flown_s, track.distance_ft[span], 0.6) / FPS_PER_KT
    earlier_kt = np.interp(flown_s[floor] - ARRESTED_WITHIN_S, flown_s, speed_kt)
    stopping = floor[(speed_kt[floor] < ARRESTED_SLOWING * earlier_kt) & (earlier_kt > 2 * SLOWEST_FLYING_KT)]
    if not len(stopping):
        return None
    caught = before + int(stopping[0])
    # There is no flare, so the descent ends at a sharp corner.
    sinking = track.altitude_ft[span] - np.interp(flown_s + 0.4, flown_s, track.altitude_ft[span]) > 1
    touchdown = before + first(~sinking, int(floor[0]), int(stopping[0]))
    return GroundRun(touchdown, _run_between(track, before, caught, caught, after).stop)
