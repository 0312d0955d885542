"""Events that were unsafe whoever was flying and whatever the task."""

import numpy as np

from assessors.base import Evidence
from assessors.flying.bands import Band, amount, within
from assessors.flying.scorecard import FLAWED_GRADE, Scorecard, times_of
from assessors.flying.targets import AIRSPEED_ERROR_KT
from assessors.flying.track import Track
from assessors.flying.visits import Visit
from assessors.results import Finding
from assessors.series import after_last, first, runs
from recordings.streams import Flags, Floats
from scenarios import standards

SHORTEST_EVENT_S = 1.5  # one wild sample is a sensor's fault
UNSAFE_SEVERITY = 20
JET_KT = 105  # no light aircraft stays above this from lift-off to touchdown


def is_light(evidence: Evidence, track: Track, airborne: Flags) -> bool:
    """The limits on attitude and load are those of light aircraft. A fast jet's ordinary flying is beyond them."""
    return (
        evidence.profile is not None
        or not airborne.any()
        or not np.nanmin(track.flying_speed_kt[airborne], initial=np.inf) > JET_KT
    )


def check_safety(
    card: Scorecard, evidence: Evidence, track: Track, visits: list[Visit], stalling: Flags, *, light: bool
) -> None:
    whole = slice(0, len(track))
    load = standards.AEROBATIC_LOAD if evidence.profile and evidence.profile.aerobatics else standards.UNSAFE_LOAD
    attitude = "Recover first: wings level, nose to the horizon. Then find what took your attention."
    limits = (
        ("bank limit", track["roll_deg"], standards.UNSAFE_BANK, ("{} of left bank", "{} of right bank")),
        (
            "pitch limit",
            np.where(stalling, 0, track["pitch_deg"]),
            standards.UNSAFE_PITCH,
            ("{} nose down", "{} nose up"),
        ),
        ("load limit", track["normal_g"], load, ("a load of minus {}", "a load of {}")),
    )
    for topic, values, tolerance, words in limits if light else ():
        _flag(card, track, whole, values, within(tolerance, words), topic, attitude)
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


def check_stall_margin(card: Scorecard, evidence: Evidence, visit: Visit, window: slice) -> None:
    """Anywhere in a circuit. Bank raises the stall speed by the root of the load."""
    if evidence.profile is None:
        return
    track = visit.track
    load = 1 / np.cos(np.radians(np.nan_to_num(track["roll_deg"][window]).clip(-70, 70)))
    stall_kt = evidence.profile.speeds.stall_kt * np.sqrt(load)
    margin = (track.airspeed_kt[window] + (0 if track.is_exact else AIRSPEED_ERROR_KT)) / stall_kt
    slow = (
        (margin < standards.STALL_MARGIN)
        & (visit.height_ft[window] > 100)
        & track.hand_flown[window]
        & ~track.upset[window]
    )
    lasting = [(a, b) for a, b in runs(slow) if track.weight_s[window][a:b].sum() >= standards.BRIEF_S]
    if lasting:
        start, stop = min(lasting, key=lambda run: margin[run[0] : run[1]].min())
        worst = start + int(np.argmin(margin[start:stop]))
        start_s, end_s = times_of(track, slice(window.start + start, window.start + stop))
        finding = Finding(
            start_s=start_s,
            end_s=end_s,
            phase="circuit",
            topic="margin above the stall",
            evidence=(
                f"{track.airspeed_kt[window][worst]:.0f} kt at {amount(visit.height_ft[window][worst], 'ft')}, "
                f"with the stall at about {stall_kt[worst]:.0f} kt "
                f"(limit {standards.STALL_MARGIN} times that, {standards.OURS})."
            ),
            advice="Lower the nose and add power at once. Never tighten a turn when slow and low.",
            severity=UNSAFE_SEVERITY,
            channel="airspeed_kt",
        )
        card.fail(finding, FLAWED_GRADE)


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
