"""All the results of one flight. Screens, text and JSON render this, and nothing else."""

from typing import Any

from pydantic import AliasChoices, Field

from assessors.flying.results import Flying, Landing, Maneuver
from assessors.maneuvers.results import Quality, Recognised
from assessors.results import Finding, Record, Status
from assessors.stick.results import Stick


class Assessment(Record):
    flight: dict[str, Any]
    assessors: dict[str, Status]
    findings: tuple[Finding, ...]  # most important first
    flying: Flying | None = None
    # It arrives under its assessor's name, which users know as that of the timeline.
    recognised: Recognised | None = Field(None, validation_alias=AliasChoices("maneuvers", "recognised"))
    stick: Stick | None = None

    @property
    def grade(self) -> float | None:
        return self.flying.grade if self.flying else None

    @property
    def landings(self) -> tuple[Landing, ...]:
        return self.flying.landings if self.flying else ()

    @property
    def maneuvers(self) -> tuple[Maneuver, ...]:
        return self.recognised.timeline if self.recognised else self.legs

    @property
    def legs(self) -> tuple[Maneuver, ...]:
        """Those of the manoeuvres that geometry found."""
        return self.flying.maneuvers if self.flying else ()

    @property
    def qualities(self) -> tuple[Quality, ...]:
        return self.recognised.qualities if self.recognised else ()

    def to_json(self) -> dict[str, Any]:
        """The public document, as `--json` prints it."""
        flying = self.flying or Flying()
        hidden = {"findings": True, "trained_on": True, "runways": True, "checks": {"__all__": {"corridor"}}}
        document = {
            "flight": self.flight,
            **flying.model_dump(mode="json", exclude=hidden),  # type: ignore[arg-type]
            "stick": self.stick and self.stick.model_dump(mode="json", exclude={"findings", "trained_on"}),
            "maneuvers": [maneuver.model_dump() for maneuver in self.maneuvers],
            "quality": [quality.model_dump(mode="json") for quality in self.qualities],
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
    return round(value, 3 if abs(value) >= 0.1 else 6) if isinstance(value, float) else value
