"""Which airfield and runway the aircraft was at, and how high above it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from assessors.flying.track import Track
from assessors.series import median
from recordings.magnetic import variation_deg
from recordings.units import FT_PER_NM, signed_deg
from scenarios.airports import airfield_at, runways_near, with_elevation
from scenarios.runway import Runway

SAME_FIELD_NM = 1.5
ALIGNED_DEG = 20
TABLE_SLACK_FT = 150  # beside the paving, for a table that is crowd-sourced
LENGTHWISE_SLACK_FT = 1500

# How far an altitude can be from the ground's own while the wheels are on it.
ALTIMETER_DRIFT_FT, GPS_DRIFT_FT, UNCALIBRATED_FT = 28, 45, 80
AGREEING_FT = 13
USUAL_SLOPE = 0.01
COUNTRYSIDE_FT = 400  # how far the ground may be from a nearby airfield's level


@dataclass(frozen=True)
class GroundLevel:
    height_ft: float
    error_ft: float
    confirmed: bool = False  # by GPS and altimeter alike
    on_paving: bool = False


class GroundTruth:
    """Heights against where the aircraft is known to have been on the ground, or else against the table."""

    def __init__(self, track: Track, on_ground: Sequence[slice]) -> None:
        self._track = track
        self._runs = [np.arange(run.start, run.stop, max(1, round(1 / track.step_s))) for run in on_ground]

    def level(self, index: int) -> GroundLevel | None:
        """None away from any airfield."""
        track = self._track
        runway = runway_under(track, index, index + 1)
        on_paving = runway is not None and runway.covers(*runway.offsets(*track.position(index)), TABLE_SLACK_FT)
        if nearest := self._nearest(index):
            other, away_ft = nearest
            gps_ft, shown_ft = (float(x[index] - x[other]) for x in (track.altitude_ft, track.altimeter_ft))
            slope_ft = min(USUAL_SLOPE * away_ft, UNCALIBRATED_FT / 2)
            both = np.isfinite(
                track["altitude_ft"][[index, other]] + track["indicated_altitude_ft"][[index, other]]
            ).all()
            if both and abs(gps_ft - shown_ft) <= AGREEING_FT:
                return GroundLevel((gps_ft + shown_ft) / 2, AGREEING_FT + slope_ft, True, on_paving)
            # One of them has drifted, or been reset.
            return GroundLevel(
                min(gps_ft, shown_ft, key=abs),
                (ALTIMETER_DRIFT_FT if both else GPS_DRIFT_FT) + slope_ft,
                False,
                on_paving,
            )
        if runway:
            elevation_ft = with_elevation(runway).elevation_ft
        elif np.ptp(track.altitude_ft[track.index_at(index, -3) : track.index_at(index, 3) + 1]) < 10:
            field = airfield_at(*track.position(index), within_nm=SAME_FIELD_NM / 2)
            elevation_ft = field[1] if field else np.nan
        else:
            return None
        height_ft = min(track.altitude_ft[index] - elevation_ft, track.altimeter_ft[index] - elevation_ft, key=abs)
        return GroundLevel(height_ft, UNCALIBRATED_FT, False, on_paving) if np.isfinite(elevation_ft) else None

    def _nearest(self, index: int) -> tuple[int, float] | None:
        """The sample on the ground nearest to this place, since runways slope, in the run nearest in time."""
        track = self._track
        latitude_deg, longitude_deg = track.position(index)
        for run in sorted(self._runs, key=lambda run: np.abs(run - index).min()):
            east_deg = signed_deg(track["longitude_deg"][run] - longitude_deg) * np.cos(np.radians(latitude_deg))
            away_ft = np.hypot(track["latitude_deg"][run] - latitude_deg, east_deg) * 60 * FT_PER_NM
            if away_ft.min() < SAME_FIELD_NM * FT_PER_NM:
                return int(run[np.argmin(away_ft)]), float(away_ft.min())
        return None


def terrain_under(track: Track, index: int) -> GroundLevel:
    """The height above whatever is below; NaN if nothing tells."""
    if np.isfinite(track["height_ft"][index]):
        return GroundLevel(float(track["height_ft"][index]), AGREEING_FT)
    field = airfield_at(*track.position(index), within_nm=3)
    return GroundLevel(float(track.altitude_ft[index]) - (field[1] if field else np.nan), COUNTRYSIDE_FT)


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
