"""Runs the assessors in order. One that is skipped or fails says why, and stops no other."""

from collections import Counter
from collections.abc import Iterable, Sequence

from assessors.assessment import Assessment
from assessors.base import Assessor, Evidence, NotApplicableError
from assessors.flying.assessor import FLYING
from assessors.maneuvers.assessor import MANEUVERS
from assessors.maneuvers.results import Recognised
from assessors.results import Finding, Result, Status
from assessors.stick.assessor import STICK
from recordings.errors import DownwindError
from recordings.manifest import Manifest

ASSESSORS = (
    FLYING,
    MANEUVERS,
    STICK,
)


def run_assessors(manifest: Manifest, evidence: Evidence, assessors: Sequence[Assessor] = ASSESSORS) -> Assessment:
    results: dict[str, Result] = {}
    statuses: dict[str, Status] = {}
    for assessor in assessors:
        try:
            _require_inputs(assessor, evidence, results)
            results[assessor.name] = assessor.assess(evidence, {name: results[name] for name in assessor.earlier})
            statuses[assessor.name] = Status(status="ok", trained_on=results[assessor.name].trained_on)
        except NotApplicableError as error:
            statuses[assessor.name] = Status(status="skipped", reason=str(error))
        except Exception as error:
            reason = str(error) if isinstance(error, DownwindError) else f"A fault in Downwind: {error!r}"
            statuses[assessor.name] = Status(status="failed", reason=reason)
    figures = next((result for result in results.values() if isinstance(result, Recognised)), Recognised())
    findings = ranked(x for result in results.values() for x in result.findings if not figures.excuses(x))
    return Assessment.model_validate(
        {"flight": manifest.summary(), "assessors": statuses, "findings": findings, **results}
        | {"instructors_grade": evidence.corrections.grade, "notes": evidence.corrections.notes}
    )


def _require_inputs(assessor: Assessor, evidence: Evidence, results: dict[str, Result]) -> None:
    for name in assessor.streams:
        if name not in evidence.streams:
            raise NotApplicableError(f"The flight has no {name} stream.")
    for name in assessor.earlier:
        if name not in results:
            raise NotApplicableError(f"It needs the results of the {name} assessor.")


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """Worst first. A fault that recurs counts for more, once, so that the top three are three things to fix."""
    by_severity = sorted(findings, key=lambda finding: -finding.severity)
    times = Counter(finding.topic for finding in by_severity)
    worst = {finding.topic: finding for finding in reversed(by_severity)}

    def rank(finding: Finding) -> tuple[bool, float]:
        first = worst[finding.topic] is finding
        return not first, -finding.severity * (times[finding.topic] ** 0.3 if first else 1)

    return tuple(sorted(by_severity, key=rank))
