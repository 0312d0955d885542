"""What every flight log's reader ends with: one clean aircraft stream."""

import hashlib
from collections.abc import Sequence
from datetime import date

import numpy as np

from recordings.errors import DownwindError
from recordings.importers.recording import Recording
from recordings.importers.source import Source
from recordings.kinds import AIRCRAFT, AircraftState
from recordings.magnetic import variation_deg
from recordings.manifest import FINGERPRINT_DIGITS, Origin
from recordings.quality import MAY_BE_CONSTANT, is_dead
from recordings.streams import Floats, Stream

MAX_LOG_BYTES = 256 * 2**20
VARIATION_EVERY_ROWS = 1200
ALTIMETER_WITHIN_FT = 3000  # of the true altitude, in any weather and on any setting
PATH = ("latitude_deg", "longitude_deg", "altitude_ft")


def flight_recording(
    source: Source,
    origin: Origin,
    time_s: Floats,
    channels: dict[str, Floats],
    epoch_s: float | None,
    local: bool = False,
) -> Recording:
    """Rows may come in any order. One with no time, or at the same instant as another, is left out."""
    timed = np.flatnonzero(np.isfinite(time_s))
    time_s, first_rows = np.unique(time_s[timed], return_index=True)
    channels = {name: values[timed[first_rows]] for name, values in channels.items()}
    missing = np.full(len(time_s), np.nan)
    latitude, longitude, altitude_ft = (channels.get(name, missing) for name in PATH)
    on_earth = (np.abs(latitude) <= 90) & (np.abs(longitude) <= 180) & ((latitude != 0) | (longitude != 0))
    if not on_earth.any():
        raise DownwindError(f"{source} has no row with both a time and a position, so the flight can't be followed.")
    channels |= {
        "latitude_deg": np.where(on_earth, latitude, np.nan),
        "longitude_deg": np.where(on_earth, longitude, np.nan),
    }
    if "indicated_altitude_ft" in channels:
        shown_ft = channels["indicated_altitude_ft"]
        off_ft = np.abs(shown_ft - altitude_ft)
        # Far out, or with a minus sign that has strayed in from the next column.
        wrong = (off_ft > ALTIMETER_WITHIN_FT) | ((shown_ft < 0) & (off_ft > 100 + 2 * np.abs(shown_ft + altitude_ft)))
        channels["indicated_altitude_ft"] = np.where(wrong, np.nan, shown_ft)
    # Converters fill an airspeed column with the ground speed, which must never be graded as one.
    if np.array_equal(channels.get("airspeed_kt", missing), channels.get("ground_speed_kt", missing)):
        del channels["airspeed_kt"]
    live = {
        name: values
        for name in AircraftState._fields
        if (values := channels.get(name)) is not None
        if name in PATH or not (np.all(values == -1) or (name not in MAY_BE_CONSTANT and is_dead(values)))
    }
    aircraft = Stream.from_columns(AIRCRAFT, time_s - time_s[0], live, simulated=origin.simulated)
    epoch_s = None if epoch_s is None else epoch_s + float(time_s[0])
    return Recording(str(source), origin, [aircraft], epoch_s=epoch_s, local=local, identity=path_fingerprint(aircraft))


def path_fingerprint(aircraft: Stream) -> str:
    """From the path flown, not the file's bytes, so that a copy saved by a spreadsheet is the same flight."""
    path = np.column_stack([aircraft.time_s.round(3), aircraft["latitude_deg"], aircraft["longitude_deg"]])
    return hashlib.sha256(path[np.isfinite(path).all(axis=1)].round(7).tobytes()).hexdigest()[:FINGERPRINT_DIGITS]


def turn_to_true(channels: dict[str, Floats], magnetic: Sequence[str], day: date) -> None:
    latitude, longitude = channels["latitude_deg"], channels["longitude_deg"]
    fixes = np.flatnonzero((np.abs(latitude) <= 90) & (np.abs(longitude) <= 180))
    if len(fixes):
        rows = np.append(fixes[:-1:VARIATION_EVERY_ROWS], fixes[-1])
        variation = [variation_deg(float(latitude[row]), float(longitude[row]), day) for row in rows]
        for channel in magnetic:
            channels[channel] = (channels[channel] + np.interp(np.arange(len(latitude)), rows, variation)) % 360


def past_midnight(of_day_s: Floats) -> Floats:
    """Times of day that run on into the next."""
    known = np.isfinite(of_day_s)
    times_s = of_day_s.copy()
    times_s[known] = np.unwrap(of_day_s[known], period=86400)
    return times_s


def log_text(source: Source) -> str:
    return source.read(MAX_LOG_BYTES).decode("utf-8-sig", errors="replace").replace("\0", "")


def printable(name: str | None) -> str | None:
    return "".join(filter(str.isprintable, name or "")).strip()[:80] or None
