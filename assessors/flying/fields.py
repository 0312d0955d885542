"""Which airfield and runway the aircraft was at, and how high above it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from assessors.flying.track import Track
from assessors.series import median
from recordings.magnetic import variation_deg
from recordings.units import FT_PER_NM, M_PER_FT, signed_deg
from scenarios.airports import airfield_at, runways_near, with_elevation
from scenarios.runway import EARTH, Runway

SAME_FIELD_NM = 1.5
ALIGNED_DEG = 20
TABLE_SLACK_FT = 150  # beside the paving, for a table that is crowd-sourced
LENGTHWISE_SLACK_FT = 1500

# How far an altitude can be from the ground's own while the wheels are on it.
ALTIMETER_DRIFT_FT, GPS_DRIFT_FT, UNCALIBRATED_FT = 28, 45, 80


@dataclass(frozen=True)
class GroundLevel:
    height_ft: float
    error_ft: float


def same_field(track: Track, index: int, others: Sequence[int]) -> int | None:
    """Of some other samples, the one nearest in time that is at this airfield."""
    latitude_deg, longitude_deg = track.position(index)
    for other in sorted(others, key=lambda other: abs(other - index)):
        distance_m = EARTH.inv(longitude_deg, latitude_deg, *track.position(other)[::-1])[2]
        if distance_m / M_PER_FT < SAME_FIELD_NM * FT_PER_NM:
            return other
    return None


def ground_level_near(track: Track, index: int, on_ground: Sequence[int]) -> GroundLevel | None:
    """Against a time when the aircraft stood at this field, or else the table. None away from any field."""
    if (other := same_field(track, index, on_ground)) is not None:
        drift_ft = GPS_DRIFT_FT if track.altimeter_channel == "altitude_ft" else ALTIMETER_DRIFT_FT
        # A long runway's ends are not at one height.
        runway = runway_under(track, index, index + 1)
        slope_ft = abs(runway.elevation_ft - track.altimeter_ft[other]) if runway else np.nan
        allowance_ft = slope_ft if drift_ft < slope_ft < UNCALIBRATED_FT / 2 else drift_ft
        return GroundLevel(track.altimeter_ft[index] - track.altimeter_ft[other], allowance_ft)
    if runway := runway_under(track, index, index + 1):
        elevation_ft = with_elevation(runway).elevation_ft
    elif np.ptp(track.altitude_ft[track.index_at(index, -3) : track.index_at(index, 3) + 1]) < 10:
        field = airfield_at(*track.position(index), within_nm=SAME_FIELD_NM / 2)
        elevation_ft = field[1] if field else np.nan
    else:
        return None
    heights_ft = (track.altitude_ft[index] - elevation_ft, track.altimeter_ft[index] - elevation_ft)
    return GroundLevel(min(heights_ft, key=abs), UNCALIBRATED_FT) if np.isfinite(elevation_ft) else None


def runway_under(track: Track, start: int, stop: int, reach_ft: float = LENGTHWISE_SLACK_FT) -> Runway | None:
    """The table's runway that these samples run along. `reach_ft` is how far short of it they may be."""
    course_deg = median(track.course_deg[start:stop])
    best, best_ft = None, np.inf
    for runway in runways_near(*track.position(start)):
        if abs(signed_deg(course_deg - runway.course_deg)) > ALIGNED_DEG:
            continue
        along, right = runway.offsets(track["latitude_deg"][start:stop], track["longitude_deg"][start:stop])
        along_ft, right_ft = median(along), median(np.abs(right))
        funnel_ft = runway.width_ft / 2 + TABLE_SLACK_FT + 0.1 * max(0.0, -along_ft - runway.displaced_ft)
        lengthwise = -runway.displaced_ft - reach_ft < along_ft < runway.length_ft + LENGTHWISE_SLACK_FT
        if lengthwise and right_ft < min(funnel_ft, best_ft - 10):
            best, best_ft = runway, right_ft
    return best


def runway_from_track(track: Track, start: int, stop: int) -> Runway:
    """For a strip that the table does not locate: a line along the roll, with its name if only one fits."""
    latitude_deg, longitude_deg = track.position(start)
    course_deg = median(track.course_deg[start:stop]) % 360
    runway = Runway(None, None, latitude_deg, longitude_deg, float(track.altitude_ft[start]), course_deg, 0, 0)
    if field := airfield_at(latitude_deg, longitude_deg, within_nm=1):
        airport, _, names = field
        # Runways are renumbered only when the variation has moved well on, so any recent date will do.
        magnetic_deg = course_deg - variation_deg(latitude_deg, longitude_deg, date(2022, 1, 1))
        numbered = {name: digits for name in names if (digits := "".join(filter(str.isdigit, name))) and name[0] != "H"}
        fitting = [name for name, digits in numbered.items() if abs(signed_deg(int(digits) * 10 - magnetic_deg)) < 15]
        return replace(runway, airport=airport, name=fitting[0] if len(fitting) == 1 else None)
    return runway
