"""A landing in figures, with its bounces."""

from itertools import pairwise

import numpy as np

from assessors.flying.results import Landing
from assessors.flying.runway_checks import SLOWEST_TOUCHDOWN_STEP_S
from assessors.flying.scorecard import Scorecard, times_of
from assessors.flying.visits import Visit
from assessors.results import Finding
from assessors.series import runs, turning_points
from scenarios import standards
from scenarios.legs import Leg

BOUNCES_WITHIN_S = 20
SHORTEST_BOUNCE_S, LOWEST_BOUNCE_FT = 0.3, 0.5  # less is a wheel skipping
LOWEST_LOGGED_BOUNCE_FT = 8  # less could be the GPS
GEAR_STROKE_S = 1.0  # the load peaks a moment after contact
G_METER_S = 0.2  # a simulator's gear gives a one-frame spike that no meter would show


def describe_landing(card: Scorecard, visit: Visit) -> Landing:
    track, index = visit.track, visit.index
    bounces, last_contact = _bounces(visit)
    # Without a wheel sensor the contact may be a float later than the descent's end.
    after_s = GEAR_STROKE_S if track.is_exact else 5
    loads = track["normal_g"][track.index_at(index, -GEAR_STROKE_S / 4) : track.index_at(last_contact, after_s) + 1]
    loads, samples = loads[np.isfinite(loads)], max(round(G_METER_S / track.step_s), 1)
    peak_g = float(np.convolve(loads, np.ones(samples)).max() / min(samples, len(loads))) if len(loads) else None
    sharp = track.step_s <= SLOWEST_TOUCHDOWN_STEP_S
    sink_fpm = -track["vertical_speed_fpm"][index - 1] if track.is_exact and sharp else np.nan
    if bounces and track.hand_flown[index]:
        load = "" if peak_g is None else f", with a peak of {'' if sharp else 'at least '}{peak_g:.1f} g"
        times = {1: "once", 2: "twice"}.get(bounces, f"{bounces} times")
        start_s, end_s = times_of(track, slice(index, last_contact))
        finding = Finding(
            start_s=start_s,
            end_s=end_s,
            phase=Leg.LANDING,
            topic="bounce",
            evidence=f"bounced {times}{load} (limit none, {standards.OURS}).",
            advice="Hold it off until it is ready to land. After a bounce never push: hold it there, or go around.",
            severity=1 + bounces,
        )
        card.findings.append(finding)
    return Landing.model_validate(
        {
            "time_s": track.time_s[index],
            "kind": visit.outcome,
            "airport": visit.runway.airport,
            "runway": visit.runway.name,
            "bounces": bounces,
            "peak_g": peak_g,
            "sink_fpm": sink_fpm if np.isfinite(sink_fpm) else None,
            "past_threshold_ft": visit.offsets_ft[0][index] if visit.surveyed else None,
            "right_ft": visit.offsets_ft[1][index] if visit.surveyed else None,
        }
    )


def _bounces(visit: Visit) -> tuple[int, int]:
    """How many, and the index of the last contact. A touch-and-go's lift-off is past the end of the roll."""
    track, start = visit.track, visit.index
    stop = min(visit.roll.stop, track.index_at(start, BOUNCES_WITHIN_S) + 1)
    altitude_ft = track.altitude_ft[start:stop]
    if track.is_exact:
        contacts = [
            start + down
            for up, down in runs(track["on_ground"][start:stop] < 0.5)
            if up > 0
            and start + down < stop
            and track.seconds(start + up, start + down) >= SHORTEST_BOUNCE_S
            and altitude_ft[up:down].max() - max(altitude_ft[up - 1], altitude_ft[down]) >= LOWEST_BOUNCE_FT
        ]
    else:
        points = turning_points(altitude_ft, LOWEST_LOGGED_BOUNCE_FT)
        # A low point that follows a rise from an earlier one.
        contacts = [start + b for a, b in pairwise(points[1:]) if altitude_ft[b] < altitude_ft[a]]
    return len(contacts), max(contacts, default=start)
