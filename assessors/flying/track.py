"""The aircraft stream, cleaned and cut into stretches of unbroken flight."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from assessors.base import Evidence
from assessors.series import filled, median, rate, runs, smoothed
from recordings.kinds import AIRCRAFT
from recordings.quality import MAY_BE_CONSTANT, is_dead, without_spikes
from recordings.streams import Flags, Floats, Stream
from recordings.units import FPS_PER_KT, FT_PER_NM, signed_deg

LONGEST_GAP_S = 30
FASTEST_KT = 1500  # anything quicker between two samples was moved, not flown
POSITION_SPIKE_DEG = 0.005
SPIKES = {"altitude_ft": 200, "indicated_altitude_ft": 200, "airspeed_kt": 30, "ground_speed_kt": 30}
SHORTEST_SAMPLES = 5
STUCK_FT = 150
ENOUGH_HZ = 32
RECOVERY_S = 15  # after an upset
_SERIES = ("weight_s", "altimeter_ft", "altitude_ft", "ground_speed_kt", "course_deg", "climb_fpm", "airspeed_kt")


@dataclass(frozen=True, eq=False)
class Track:
    time_s: Floats  # the flight's clock, for saying when
    flown_s: Floats  # without pauses, for measuring rates and durations
    channels: dict[str, Floats]

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, channel: str) -> Floats:
        return self.channels[channel] if channel in self.channels else np.full(len(self), np.nan)

    def part(self, span: slice) -> "Track":
        """A view, so that work on one circuit costs the same however long the flight is."""
        part = Track(self.time_s[span], self.flown_s[span], {name: x[span] for name, x in self.channels.items()})
        # Worked out on the whole track, so that a part has no edge effects and no other choice of channel.
        vars(part).update({name: getattr(self, name)[span] for name in _SERIES})
        vars(part).update(step_s=self.step_s, altimeter_channel=self.altimeter_channel)
        return part

    @property
    def is_exact(self) -> bool:
        """Only a simulator knows when the wheels are down, and its instruments have no errors."""
        return "on_ground" in self.channels

    def index_at(self, index: int, later_s: float) -> int:
        return min(len(self) - 1, int(np.searchsorted(self.flown_s, self.flown_s[index] + later_s)))

    def seconds(self, start: int, stop: int) -> float:
        return float(self.flown_s[min(stop, len(self) - 1)] - self.flown_s[min(start, len(self) - 1)])

    def position(self, index: int) -> tuple[float, float]:
        return float(self["latitude_deg"][index]), float(self["longitude_deg"][index])

    @cached_property
    def step_s(self) -> float:
        return float(np.median(np.diff(self.flown_s)))

    @cached_property
    def weight_s(self) -> Floats:
        """The time that each sample stands for. One beside a gap does not stand for the gap."""
        weights: Floats = np.minimum(np.gradient(self.flown_s), 2 * self.step_s)
        return weights

    @cached_property
    def altimeter_channel(self) -> str:
        """Heights are judged on what the pilot was shown, where that was logged."""
        shown = np.isfinite(self["indicated_altitude_ft"]).mean() > 0.5
        return "indicated_altitude_ft" if shown else "altitude_ft"

    @cached_property
    def altimeter_ft(self) -> Floats:
        return self._mended(self[self.altimeter_channel], self["altitude_ft"])

    @cached_property
    def altitude_ft(self) -> Floats:
        """For finding the ground, GPS is better: an altimeter dips in ground effect, and jumps when it is set."""
        return self._mended(self["altitude_ft"], self["indicated_altitude_ft"])

    def _mended(self, altitude_ft: Floats, other_ft: Floats) -> Floats:
        """Where one altitude is missing the other carries on, at the difference that they had."""
        offset_ft = np.nan_to_num(filled(self.flown_s, smoothed(self.flown_s, altitude_ft - other_ft, 10)))
        return np.where(np.isfinite(altitude_ft), altitude_ft, other_ft + offset_ft)

    @cached_property
    def _steps_ft(self) -> tuple[Floats, Floats]:
        return _steps_ft(self["latitude_deg"], self["longitude_deg"])

    @cached_property
    def distance_ft(self) -> Floats:
        return np.cumsum(np.hypot(*self._steps_ft))

    @cached_property
    def ground_speed_kt(self) -> Floats:
        # A log's own figure is better than one from positions with whole-second stamps.
        logged = self["ground_speed_kt"]
        return np.where(logged >= 0, logged, rate(self.flown_s, self.distance_ft, 4) / FPS_PER_KT)

    @cached_property
    def course_deg(self) -> Floats:
        """The true track, unwrapped so that whole turns add up."""
        north, east = (rate(self.flown_s, np.cumsum(step), 2) for step in self._steps_ft)
        moving = np.hypot(north, east) > 5
        if not moving.any():
            return np.zeros(len(self))
        course = np.degrees(np.unwrap(np.arctan2(east[moving], north[moving])))
        return np.interp(self.flown_s, self.flown_s[moving], course)

    @cached_property
    def climb_fpm(self) -> Floats:
        return rate(self.flown_s, self.altitude_ft, 4) * 60

    @cached_property
    def airspeed_kt(self) -> Floats:
        """Without the flicker of gusts, which no examiner would count."""
        logged = self["airspeed_kt"]
        return smoothed(self.flown_s, np.where(logged >= 0, logged, np.nan), 2)

    @cached_property
    def flying_speed_kt(self) -> Floats:
        """For telling flying from rolling, where ground speed will do if it must. Never for grading."""
        return self.airspeed_kt if np.isfinite(self.airspeed_kt).mean() > 0.5 else self.ground_speed_kt

    @cached_property
    def gliding(self) -> Flags:
        return (self["engine_running"] < 0.5) & ~(self["on_ground"] > 0.5)

    @cached_property
    def upset(self) -> Flags:
        """Where nobody could be expected to hold the usual heights and speeds."""
        return (self["upset"] > 0.5) | self.gliding

    @cached_property
    def hand_flown(self) -> Flags:
        return ~((self["autopilot"] > 0.5) | (self["instructor"] > 0.5))


def _steps_ft(latitude_deg: Floats, longitude_deg: Floats) -> tuple[Floats, Floats]:
    """North and east from each sample's predecessor, on WGS84."""
    curvature = 1 - 0.00669438 * np.sin(np.radians(latitude_deg)) ** 2
    per_deg_ft = 60.1077 * FT_PER_NM / np.sqrt(curvature)
    north = np.diff(latitude_deg, prepend=latitude_deg[0]) * per_deg_ft * 0.99330562 / curvature
    east = signed_deg(np.diff(longitude_deg, prepend=longitude_deg[0])) * per_deg_ft * np.cos(np.radians(latitude_deg))
    return north, east


def _unless_stuck(altitude_ft: Floats, other_ft: Floats) -> Floats:
    """Blank a stretch in which one altitude never moved while the other did."""
    cleaned = altitude_ft.copy()
    for start, stop in runs(np.diff(altitude_ft) == 0):
        if stop - start >= 10 and np.ptp(other_ft[start : stop + 1]) > STUCK_FT:
            cleaned[start + 1 : stop + 1] = np.nan
    return cleaned


def _thinned(evidence: Evidence) -> Stream:
    """Nothing that is graded is quicker than this, but for a touchdown's load, whose peak is kept."""
    stream = evidence.streams[AIRCRAFT]
    step = int(1 / max(median(np.diff(stream.time_s[:999])), 1e-4) / ENOUGH_HZ + 0.01) if len(stream.time_s) > 1 else 0
    if step < 2:
        return stream
    firsts = np.arange(0, len(stream.time_s), step)
    thinned = replace(stream, time_s=stream.time_s[firsts], values=np.asfortranarray(stream.values[::step]))
    for name in ("normal_g", "on_ground", "crashed"):
        if name in stream:
            thinned[name][:] = np.fmax.reduceat(stream[name], firsts)
    return thinned


def tracks_of(evidence: Evidence) -> list[Track]:
    """None at all if the stream does not say where the aircraft was."""
    stream = evidence.once(_thinned)
    channels = {name: stream[name] for name in stream.channels if name in MAY_BE_CONSTANT or not is_dead(stream[name])}
    if "latitude_deg" not in stream or "longitude_deg" not in stream:
        return []
    for name in ("latitude_deg", "longitude_deg"):
        channels[name] = without_spikes(stream[name], POSITION_SPIKE_DEG)
    for name in SPIKES.keys() & channels.keys():
        channels[name] = without_spikes(channels[name], SPIKES[name])

    upsets_s = [(label.start_s, label.end_s + RECOVERY_S) for label in evidence.upsets]
    for name, spans_s in (("upset", upsets_s), ("instructor", evidence.instructor_flew_s)):
        channels[name] = np.zeros(len(stream.time_s))
        for span_s in spans_s:
            channels[name][slice(*np.searchsorted(stream.time_s, span_s))] = 1
    unknown = np.full(len(stream.time_s), np.nan)
    geometric_ft, shown_ft = channels.get("altitude_ft", unknown), channels.get("indicated_altitude_ft", unknown)
    geometric_ft, shown_ft = _unless_stuck(geometric_ft, shown_ft), _unless_stuck(shown_ft, geometric_ft)
    channels["altitude_ft"], channels["indicated_altitude_ft"] = geometric_ft, shown_ft

    clock_s = filled(stream.time_s, channels.get("sim_time_s", stream.time_s))
    placed = np.isfinite(channels["latitude_deg"] + channels["longitude_deg"] + np.fmax(geometric_ft, shown_ft))
    keep = placed & (np.diff(clock_s, prepend=np.nan) != 0)
    if not keep.any():
        return []
    time_s, clock_s = stream.time_s[keep], clock_s[keep]
    channels = {name: values[keep] for name, values in channels.items()}

    step_s = np.diff(clock_s)
    moved_ft = np.hypot(*_steps_ft(channels["latitude_deg"], channels["longitude_deg"]))[1:]
    broken = (step_s < 0) | (step_s > LONGEST_GAP_S) | (moved_ft > FASTEST_KT * FPS_PER_KT * np.maximum(step_s, 0.5))
    resets = np.searchsorted(
        time_s, [label.start_s - 1e-6 for label in evidence.interruptions if label.value == "reset"]
    )
    cuts = sorted({0, len(time_s), *(np.flatnonzero(broken) + 1).tolist(), *resets.tolist()})
    return [
        Track(time_s[start:stop], clock_s[start:stop], {name: values[start:stop] for name, values in channels.items()})
        for start, stop in pairwise(cuts)
        if stop - start >= SHORTEST_SAMPLES
    ]
