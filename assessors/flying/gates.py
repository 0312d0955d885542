"""Each approach in figures: its gates, whether it was stabilised, and how closely it tracked."""

import numpy as np

from assessors.base import Evidence
from assessors.flying.approach import flown_part
from assessors.flying.results import ApproachReport, Gate, Tracking
from assessors.flying.scorecard import Scorecard, times_of
from assessors.flying.targets import AIRSPEED_ERROR_KT, speed_target
from assessors.flying.timeline import Approach
from assessors.flying.visits import Visit
from assessors.results import Finding
from assessors.series import after_last, first, runs
from recordings.streams import Flags, Floats
from recordings.units import FT_PER_NM, M_PER_FT
from scenarios import standards
from scenarios.glide_path import GLIDE_PATH_DEG, LOCALIZER_BEYOND_END_FT, path_height_ft
from scenarios.legs import Leg

GATES_FT = {"outer": 500, "inner": 200}
LINED_UP_DEG = 15
COMMITTED_FT = 300  # an approach that is still unstable below this should have been given up
COGPILOT_ENDS_FT = 85 / M_PER_FT
COGPILOT_LIMIT = 3


def report_approach(card: Scorecard, evidence: Evidence, approach: Approach) -> ApproachReport:
    visit, track = approach.visit, approach.visit.track
    final = flown_part(visit, approach.arrival)
    lined_up = first(np.abs(visit.off_course_deg) < LINED_UP_DEG, final.start, final.stop)
    entry = min(approach.instrument.start if approach.instrument else lined_up, visit.index)
    places = {"glide-path entry": entry}
    for name, gate_ft in GATES_FT.items():
        index = after_last(visit.height_ft > gate_ft, 0, visit.index + 1)
        if approach.arrival.legs[Leg.FINAL].start < index <= visit.index:
            places[name] = index
    if visit.landed:
        places["touchdown"] = visit.index - 1  # the last sample in the air
    gate_ft = standards.INSTRUMENT_GATE_FT if approach.instrument else standards.VISUAL_GATE_FT
    unstable, unchecked = _instabilities(card, evidence, approach, gate_ft)
    start_s, end_s = times_of(track, slice(entry, visit.index))
    return ApproachReport(
        start_s=start_s,
        end_s=end_s,
        outcome=visit.outcome,
        airport=visit.runway.airport,
        runway=visit.runway.name,
        hand_flown=bool(track.hand_flown[entry : visit.index + 1].all()),
        gates=tuple(_gate(visit, name, index) for name, index in sorted(places.items(), key=lambda place: place[1])),
        gate_ft=gate_ft,
        stabilised=False if unstable else None if {"speed", "sink"} & {*unchecked} else True,
        unstable=tuple(unstable),
        unchecked=tuple(unchecked),
        tracking=_tracking(evidence, visit, approach.instrument) if approach.instrument else None,
    )


def _known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def _gate(visit: Visit, name: str, index: int) -> Gate:
    track, (along_ft, right_ft) = visit.track, (offsets[index] for offsets in visit.offsets_ft)
    surveyed = 1.0 if visit.surveyed else np.nan
    sink_fpm = -track["vertical_speed_fpm"][index] if track.is_exact else np.nan
    return Gate(
        name=name,
        time_s=float(track.time_s[index]),
        height_ft=float(visit.height_ft[index]),
        to_threshold_nm=_known(-along_ft / FT_PER_NM * surveyed),
        above_path_ft=_known((visit.height_ft[index] - path_height_ft(visit.runway, float(along_ft))) * surveyed)
        if along_ft < 0
        else None,
        right_ft=float(right_ft),
        airspeed_kt=_known(track.airspeed_kt[index]),
        # A rate taken across a touchdown would be half on the ground.
        sink_fpm=_known(sink_fpm if name == "touchdown" else -track.climb_fpm[index]),
        roll_deg=_known(track["roll_deg"][index]),
    )


def _instabilities(
    card: Scorecard, evidence: Evidence, approach: Approach, gate_ft: float
) -> tuple[list[str], list[str]]:
    """What broke the criteria below the gate, and which of them could not be checked."""
    visit, track = approach.visit, approach.visit.track
    stop = flown_part(visit, approach.arrival).stop
    below = slice(after_last(visit.height_ft > gate_ft, 0, stop), stop)
    low = visit.height_ft[below] < standards.WINGS_LEVEL_BY_FT
    target, ils = (
        speed_target(evidence, "approach_kt"),
        speed_target(evidence, "ils_kt") if approach.instrument else None,
    )
    over_kt = track.airspeed_kt[below] - (target.value if target else np.nan)
    speeds, error_kt = standards.STABILISED_SPEED, 0 if track.is_exact else AIRSPEED_ERROR_KT
    fastest_kt = max(speeds.above, ils.value - target.value + standards.ILS_SPEED.above if ils and target else 0)
    sink_fpm, bank_deg = -track.climb_fpm[below].round(-1), np.abs(track["roll_deg"][below])
    off_deg = np.abs(visit.off_course_deg[below])
    # Each: the values, where they are wrong, and how to say the worst of them.
    criteria: list[tuple[str, Floats, Flags, str]] = [
        ("speed", over_kt, over_kt > fastest_kt + error_kt, f"{{:.0f}} kt fast, where {fastest_kt:.0f} is allowed"),
        ("speed", -over_kt, -over_kt > speeds.below + error_kt, "{:.0f} kt slow"),
        (
            "sink",
            sink_fpm,
            sink_fpm > standards.SINK_ON_FINAL.above + 100 * (not track.is_exact),
            "sinking at {:.0f} ft/min, over 1000",
        ),
        (
            "bank",
            bank_deg,
            low & (bank_deg > standards.BANK_ON_SHORT_FINAL.above),
            "{:.0f}° of bank below 300 ft, where the wings should be level",
        ),
        ("path", off_deg, low & (off_deg > LINED_UP_DEG), "still {:.0f}° from lined up below 300 ft"),
        ("gear", track["gear"][below], track["gear"][below] < 0.5, "the gear up"),
    ]
    if approach.instrument:
        needle = 100 * np.fmax(np.abs(track["localizer_fsd"][below]), np.abs(track["glide_slope_fsd"][below]))
        before_decision = np.arange(below.start, below.stop) < approach.instrument.stop
        criteria.append(
            (
                "needles",
                needle,
                before_decision & (needle > 100 * standards.ONE_DOT_FSD),
                "a needle at {:.0f}%, over one dot",
            )
        )

    unstable, late = [], []
    for _, values, wrong, words in criteria:
        lasting = [
            (a, b)
            for a, b in runs(wrong & ~track.gliding[below])
            if track.weight_s[below][a:b].sum() >= standards.BRIEF_S
        ]
        if lasting:
            unstable.append(words.format(max(values[a:b].max() for a, b in lasting)))
            late += [(a, b) for a, b in lasting if visit.height_ft[below][b - 1] < COMMITTED_FT]
    if late and visit.landed and track.hand_flown[visit.index]:
        start_s, end_s = times_of(track, slice(below.start + min(late)[0], visit.index))
        finding = Finding(
            start_s=start_s,
            end_s=end_s,
            phase=Leg.FINAL,
            topic="decision to go around",
            evidence=f"landed from an unstable approach: {'; '.join(unstable)} ({standards.STABILISED}).",
            advice="Check speed, sink and line aloud at the gate. If any is out below it, go around.",
            severity=2.5 + len(unstable),
        )
        card.findings.append(finding)
    unchecked = [name for name, values, _, _ in criteria if not np.isfinite(values).any()]
    return unstable, list(dict.fromkeys(unchecked))


def _tracking(evidence: Evidence, visit: Visit, window: slice) -> Tracking:
    """The CogPilot terms are means, where the study summed over samples, so that they hold at any rate."""
    track, runway, (along_ft, right_ft) = visit.track, visit.runway, visit.offsets_ft

    def mean(values: Floats, part: slice) -> float | None:
        counted = np.isfinite(values[part]) & track.hand_flown[part]
        return (
            float(np.average(values[part][counted], weights=track.weight_s[part][counted])) if counted.any() else None
        )

    scored = slice(window.start, after_last(visit.height_ft > COGPILOT_ENDS_FT, window.start, window.stop))
    elevation_deg = np.degrees(np.arctan2(visit.height_ft, np.hypot(runway.aiming_point_ft - along_ft, right_ft)))
    target = speed_target(evidence, "ils_kt")
    terms = {
        "glideslope_error": 3 * (elevation_deg - GLIDE_PATH_DEG),
        "localizer_error": np.degrees(np.arctan2(right_ft, runway.length_ft + LOCALIZER_BEYOND_END_FT - along_ft)),
        "airspeed_error": (track["airspeed_kt"] - (target.value if target else np.nan)) / 10,
    }
    errors = {
        name: mean(np.minimum(np.abs(term), COGPILOT_LIMIT), scored) if visit.surveyed else None
        for name, term in terms.items()
    }
    squares = [mean(track[needle] ** 2, window) for needle in ("localizer_fsd", "glide_slope_fsd")]
    localizer, glide_slope = (None if square is None else square**0.5 for square in squares)
    total = None if None in errors.values() else sum(error or 0 for error in errors.values())
    return Tracking(localizer_rms_fsd=localizer, glide_slope_rms_fsd=glide_slope, total_error=total, **errors)
