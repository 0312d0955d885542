"""Collects the checks of a flight, and the findings of those that fail."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from assessors.flying.bands import AT_THE_LIMIT, Band, score
from assessors.flying.elements import Element
from assessors.flying.results import Check, Corridor, Target
from assessors.flying.track import Track
from assessors.results import Finding
from assessors.series import runs
from recordings.streams import Floats
from scenarios.standards import BRIEF_S

SHORTEST_CHECK_S = 4
ONE_EXCURSION_S = 3  # a return to the limit for less than this is not a correction
SLOWEST_STEP_S = 5
CORRIDOR_POINTS = 40
FLAWED_GRADE = 65  # the most for one with a fault that the elements do not score
FAILED_GRADE = 40  # the most for a flight with a fault that would end a check ride
THINGS_TO_FIX = 3
NEAR_MISS_STRAIN = 0.6

Times = tuple[float, float]


class Scorecard:
    def __init__(self) -> None:
        self.checks: list[Check] = []
        self.findings: list[Finding] = []
        self.targets: list[Target] = []
        self.ceiling = 100.0
        self._near_misses: list[Finding] = []

    def use(self, target: Target) -> Target:
        if target not in self.targets:
            self.targets.append(target)
        return target

    def unmeasured(self, element: Element, phase: str, times_s: Times, reason: str) -> None:
        self._add(element, phase, times_s, verdict="not measured", detail=reason)

    def hold(
        self,
        element: Element,
        phase: str,
        track: Track,
        window: slice,
        values: Floats,
        band: Band,
        *,
        error: float | Floats,
        needs: str,
        channel: str | None = None,
        corridor: tuple[float | Floats, float | Floats] | None = None,
    ) -> None:
        """Grade values that should stay in a band. `values` and any arrays of `error` or `corridor` cover the
        window. `needs` names the signal, for when it is missing."""
        times_s = times_of(track, window)
        excused = track.upset[window] & (not element.even_in_upset)
        weight_s, measured = np.where(excused, 0.0, track.weight_s[window]), np.isfinite(values) & ~excused
        if excused.any() and weight_s.sum() < SHORTEST_CHECK_S:
            return None
        counted = measured & track.hand_flown[window]
        # A value nearer to the limit than its own error could be on either side.
        outside = counted & ((values < band.low - error) | (values > band.high + error))
        decided = outside | (counted & (values >= band.low + error) & (values <= band.high - error))
        if weight_s.sum() < SHORTEST_CHECK_S:
            return self.unmeasured(element, phase, times_s, "Too little of it was flown to judge.")
        if weight_s[measured].sum() < weight_s.sum() / 2:
            return self.unmeasured(element, phase, times_s, f"The flight has no {needs} here.")
        if track.step_s > SLOWEST_STEP_S:
            return self.unmeasured(element, phase, times_s, f"A sample every {track.step_s:.0f} s is too few.")
        if weight_s[counted].sum() < SHORTEST_CHECK_S:
            return self.unmeasured(element, phase, times_s, _who_flew(track, window))
        strain = np.where(decided, band.strain(np.nan_to_num(values)), 0.0)
        excursions = _excursions(track.flown_s[window], weight_s, np.where(outside, strain, 0.0))
        if not excursions and weight_s[decided].sum() < weight_s[counted].sum() / 2:
            return self.unmeasured(element, phase, times_s, f"The {needs} is too uncertain to tell from the limit.")

        if excursions:
            start, stop, duration_s, severity = max(excursions, key=lambda excursion: excursion[3])
            peak = float(values[start + np.argmax(strain[start:stop])])
            again = {1: "", 2: " Outside limits once more on this leg."}.get(
                len(excursions), f" Outside limits {len(excursions) - 1} more times on this leg."
            )
            detail = band.evidence(peak, f" for {duration_s:.0f} s") + again
            when_s = times_of(track, slice(window.start + start, window.start + stop))
            self.findings.append(_finding(element, phase, when_s, detail, peak > band.ideal_high, severity, channel))
        else:
            at = int(np.argmax(np.where(decided, strain + 1e-6 * np.abs(values), -1)))
            worst = float(values[at])
            evidence = band.evidence(worst, ", briefly" if strain[at] > 1 else "")
            detail = f"at worst {evidence}" if strain[at] > 0 or not band.note else f"on target.{band.note}"
            when_s = times_of(track, slice(window.start + at, window.start + at))
            self._note_near_miss(element, phase, when_s, evidence, worst > band.ideal_high, float(strain[at]), channel)
        return self._add(
            element,
            phase,
            times_s,
            verdict="outside" if excursions else "within",
            detail=detail,
            score=_held_score(strain[decided], weight_s[decided], failed=bool(excursions)),
            share=float(weight_s[counted].sum() / weight_s.sum()),
            corridor=_corridor(channel, track.time_s[window], *corridor) if channel and corridor else None,
        )

    def spot(
        self, element: Element, phase: str, track: Track, index: int, value: float, band: Band, error: float, doubt: str
    ) -> None:
        """Grade one value at one instant. `doubt` says why it can't be graded, if it is missing or too near."""
        times_s = times_of(track, slice(index, index))
        if not track.hand_flown[index]:
            return self.unmeasured(element, phase, times_s, _who_flew(track, slice(index, index + 1)))
        outside = value < band.low - error or value > band.high + error
        if not outside and not band.low + error <= value <= band.high - error:
            return self.unmeasured(element, phase, times_s, doubt)
        strain, detail = band.strain(np.array([value])), band.evidence(value)
        if outside:
            severity = float(min(strain[0], 4))
            self.findings.append(_finding(element, phase, times_s, detail, value > band.ideal_high, severity, None))
        else:
            self._note_near_miss(element, phase, times_s, detail, value > band.ideal_high, float(strain[0]), None)
        verdict = "outside" if outside else "within"
        return self._add(
            element, phase, times_s, verdict=verdict, detail=detail, score=float(score(strain)[0]), share=1
        )

    def fail(self, finding: Finding, highest_grade: float) -> None:
        """Something that no amount of accuracy elsewhere makes up for."""
        self.findings.append(finding)
        self.ceiling = min(self.ceiling, highest_grade)

    def worth_saying(self) -> tuple[Finding, ...]:
        """Every fault. Where there are fewer than three kinds, also what came nearest to being one."""
        findings, topics = list(self.findings), {finding.topic for finding in self.findings}
        for finding in sorted(self._near_misses, key=lambda finding: -finding.severity):
            if len(topics) < THINGS_TO_FIX and finding.topic not in topics:
                findings.append(finding)
                topics.add(finding.topic)
        return tuple(findings)

    def grade(self) -> float | None:
        mean = mean_score(self.checks)
        if mean is None:
            return 0.0 if self.ceiling == 0 else None
        return round(min(mean, self.ceiling), 1)

    def coverage(self) -> float:
        total = sum(check.weight for check in self.checks)
        return sum(check.weight * check.share for check in self.checks) / total if total else 0.0

    def _add(self, element: Element, phase: str, times_s: Times, **outcome: object) -> None:
        fields = {"element": element.name, "phase": phase, "start_s": times_s[0], "end_s": times_s[1]}
        self.checks.append(Check.model_validate(fields | {"weight": element.weight} | outcome))

    def _note_near_miss(
        self, element: Element, phase: str, times_s: Times, detail: str, high: bool, strain: float, channel: str | None
    ) -> None:
        if strain >= NEAR_MISS_STRAIN:
            # Scaled to rank below the least of the real faults.
            severity = min(strain, 1.5) / 20
            self._near_misses.append(
                _finding(element, phase, times_s, f"passed, but {detail}", high, severity, channel)
            )


def _who_flew(track: Track, window: slice) -> str:
    return f"The {'instructor' if track['instructor'][window].any() else 'autopilot'} was flying."


def _finding(
    element: Element, phase: str, times_s: Times, evidence: str, high: bool, severity: float, channel: str | None
) -> Finding:
    return Finding(
        start_s=times_s[0],
        end_s=times_s[1],
        phase=phase,
        topic=element.name,
        evidence=evidence,
        advice=element.advice(high=high),
        severity=element.weight * severity,
        channel=channel,
    )


def _held_score(strain: Floats, weight_s: Floats, *, failed: bool) -> float:
    """Half for the leg as a whole and half for its worst few seconds. The verdict decides the side of 70."""
    order = np.argsort(-strain)
    sustained = order[min(int(np.searchsorted(np.cumsum(weight_s[order]), BRIEF_S)), len(order) - 1)]
    scores = score(strain)
    blend = float(np.average(scores, weights=weight_s) + scores[sustained]) / 2
    return blend * AT_THE_LIMIT / 100 if failed else max(blend, AT_THE_LIMIT)


def times_of(track: Track, window: slice) -> Times:
    last = len(track) - 1
    return float(track.time_s[min(window.start, last)]), float(track.time_s[min(max(window.start, window.stop), last)])


def mean_score(checks: Sequence[Check]) -> float | None:
    """Each element counts by its weight, however many times it was flown."""
    scores: dict[tuple[str, float], list[float]] = defaultdict(list)
    for check in checks:
        if check.score is not None:
            scores[check.element, check.weight].append(check.score)
    total = sum(weight for _, weight in scores)
    return sum(weight * sum(each) / len(each) for (_, weight), each in scores.items()) / total if scores else None


def _excursions(flown_s: Floats, weight_s: Floats, strain: Floats) -> list[tuple[int, int, float, float]]:
    """Start, stop, seconds outside and severity of each one that was more than brief."""
    joined: list[tuple[int, int]] = []
    for start, stop in runs(strain > 0):
        if joined and flown_s[start] - flown_s[joined[-1][1]] < ONE_EXCURSION_S:
            start = joined.pop()[0]
        joined.append((start, stop))
    found = []
    for start, stop in joined:
        duration_s = float(weight_s[start:stop][strain[start:stop] > 0].sum())
        if duration_s >= BRIEF_S:
            severity = min(float(strain[start:stop].max()), 4) * (duration_s / 10) ** 0.3
            found.append((start, stop, duration_s, severity))
    return found


def _corridor(channel: str, time_s: Floats, low: float | Floats, high: float | Floats) -> Corridor:
    picks = np.linspace(0, len(time_s) - 1, CORRIDOR_POINTS if np.ndim(low) else 2).astype(int)
    times, lows, highs = (tuple(np.broadcast_to(x, time_s.shape)[picks].tolist()) for x in (time_s, low, high))
    return Corridor(channel=channel, time_s=times, low=lows, high=highs)
