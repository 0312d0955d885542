"""For tests of manoeuvres."""

from dataclasses import replace

from recordings.streams import Stream
from scenarios.maneuvers import AEROBATIC

GPS = ("latitude_deg", "longitude_deg", "altitude_ft")
AVIONICS = (*GPS, "ground_speed_kt", "track_deg", "airspeed_kt", "pitch_deg", "roll_deg", "heading_deg", "normal_g")


def true_figures(flight):
    return [label for label in flight.labels if label.name == "maneuver" and label.value in AEROBATIC]


def changed(flight, channels=None, every=1, **columns):
    """A copy outside the logbook, with fewer channels, fewer samples or other values."""
    stream = flight.streams["aircraft"]
    kept = {name: columns.get(name, stream[name])[::every] for name in channels or stream.channels}
    streams = {"aircraft": Stream.from_columns("aircraft", stream.time_s[::every], kept, simulated=True)}
    return replace(flight, streams=streams, folder=None)


def figures_of(assessment):
    return [maneuver for maneuver in assessment.maneuvers if maneuver.name in AEROBATIC]
