"""All the results of one flight. Screens, text and JSON render this, and nothing else."""

from typing import Any

from assessors.flying.results import Flying, Landing, Maneuver
from assessors.results import Finding, Record, Status


class Assessment(Record):
    flight: dict[str, Any]
    assessors: dict[str, Status]
    findings: tuple[Finding, ...]  # most important first
    flying: Flying | None = None

    @property
    def grade(self) -> float | None:
        return self.flying.grade if self.flying else None

    @property
    def landings(self) -> tuple[Landing, ...]:
        return self.flying.landings if self.flying else ()

    @property
    def maneuvers(self) -> tuple[Maneuver, ...]:
        return self.flying.maneuvers if self.flying else ()

    def to_json(self) -> dict[str, Any]:
        """The public document, as `--json` prints it."""
        flying = self.flying or Flying()
        hidden = {"findings": True, "trained_on": True, "runways": True, "checks": {"__all__": {"corridor"}}}
        document = {
            "flight": self.flight,
            **flying.model_dump(mode="json", exclude=hidden),  # type: ignore[arg-type]
            "workload": [],
            "findings": [
                finding.model_dump(include={"start_s", "end_s", "topic", "advice"}) | {"text": finding.text}
                for finding in self.findings
            ],
            "assessors": {name: status.model_dump() for name, status in self.assessors.items()},
        }
        return {key: _rounded(value) for key, value in document.items()}


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 3) if isinstance(value, float) else value
