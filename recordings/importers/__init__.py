"""Other products' logs become flights."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from recordings.flight import Flight, describe
from recordings.importers.garmin import read_garmin
from recordings.journal import FINGERPRINT_BYTES
from recordings.kinds import AIRCRAFT
from recordings.manifest import checked_pilot
from recordings.streams import Stream


def read_log(path: Path, pilot: str | None = None, day_first: bool | None = None) -> Flight:
    """Read a log, and store nothing. `day_first` settles a date such as 03/04/2026."""
    pilot = checked_pilot(pilot)
    origin, aircraft = read_garmin(path, day_first)
    streams = {AIRCRAFT: aircraft}
    return Flight(describe(replace(origin, pilot=pilot), streams, _fingerprint(aircraft)), streams)


def _fingerprint(aircraft: Stream) -> str:
    """From the path flown, not the file's bytes, so that a copy saved by a spreadsheet is the same flight."""
    path = np.column_stack([aircraft.time_s, aircraft["latitude_deg"], aircraft["longitude_deg"]])
    return hashlib.sha256(path[np.isfinite(path).all(axis=1)].round(7).tobytes()).hexdigest()[: 2 * FINGERPRINT_BYTES]
