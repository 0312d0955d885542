"""Events that were unsafe whoever was flying and whatever the task."""

import numpy as np

from assessors.flying.bands import Band, within
from assessors.flying.scorecard import Scorecard, times_of
from assessors.flying.track import Track
from assessors.flying.visits import Visit
from assessors.results import Finding
from assessors.series import after_last, first, runs
from recordings.streams import Floats
from scenarios import standards

SHORTEST_EVENT_S = 1.5  # one wild sample is a sensor's fault
UNSAFE_SEVERITY = 20


def check_safety(card: Scorecard, track: Track, visits: list[Visit]) -> None:
    whole = slice(0, len(track))
    attitude = "Recover first: wings level, nose to the horizon. Then find what took your attention."
    for topic, channel, tolerance, words in (
        ("bank limit", "roll_deg", standards.UNSAFE_BANK, ("{} of left bank", "{} of right bank")),
        ("pitch limit", "pitch_deg", standards.UNSAFE_PITCH, ("{} nose down", "{} nose up")),
        ("load limit", "normal_g", standards.UNSAFE_LOAD, ("a load of minus {}", "a load of {}")),
    ):
        _flag(card, track, whole, track[channel], within(tolerance, words), topic, attitude)
    for visit in visits:
        if visit.outcome != "take-off":
            high = visit.height_ft > standards.UNSAFE_SINK_BELOW_FT
            low = slice(after_last(high, 0, visit.index), visit.index)
            band = within(standards.UNSAFE_SINK, ("", "sinking at {} below 500 ft"))
            _flag(
                card,
                visit.track,
                low,
                np.where(visit.track.gliding, 0, -visit.track.climb_fpm)[low],
                band,
                "sink near the ground",
                "Go around at once.",
            )

    crash = first(track["crashed"] > 0.5, 0, len(track))
    if crash < len(track):
        before, time_s = max(crash - 1, 0), float(track.time_s[crash])
        gear = ", with the gear up" if track["gear"][before] < 0.5 else ""
        sink_fpm = max(0, -track["vertical_speed_fpm"][before])
        state = (
            f"{track['airspeed_kt'][before]:.0f} kt and {sink_fpm:.0f} ft/min down, "
            f"banked {abs(track['roll_deg'][before]):.0f}°"
        )
        finding = Finding(
            start_s=time_s,
            end_s=time_s,
            phase="crash",
            topic="crash",
            evidence=f"the simulator reported a crash at {state}{gear}.",
            advice="Look at the half-minute before it, and decide where you should have gone around.",
            severity=1000,
        )
        card.fail(finding, 0)


def _flag(card: Scorecard, track: Track, window: slice, values: Floats, band: Band, topic: str, advice: str) -> None:
    strain = band.strain(np.nan_to_num(values))
    for start, stop in runs(strain > 1):
        duration_s = float(track.weight_s[window][start:stop].sum())
        if duration_s >= SHORTEST_EVENT_S:
            peak = start + int(np.argmax(strain[start:stop]))
            start_s, end_s = times_of(track, slice(window.start + start, window.start + stop))
            card.findings.append(
                Finding(
                    start_s=start_s,
                    end_s=end_s,
                    phase="safety",
                    topic=topic,
                    evidence=band.evidence(float(values[peak]), f" for {duration_s:.0f} s"),
                    advice=advice,
                    severity=UNSAFE_SEVERITY * float(strain[peak]),
                )
            )
