"""What a flight says about itself. Reading it needs no numerical library, so listing flights is quick."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from recordings.errors import DownwindError

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"
MAX_PILOT_LENGTH = 64


@dataclass(frozen=True)
class Origin:
    """What is known about a flight before its first sample."""

    pilot: str | None
    source: str  # the simulator or the kind of log
    started_at: str | None  # ISO 8601 in UTC; None where a log's date can't be known
    aircraft: str | None = None  # as the source names it
    simulated: bool = False  # flown by the virtual pilot
    lesson: dict[str, Any] | None = None  # scenario, level and seed
    briefing: dict[str, Any] | None = None  # what the pilot was asked to fly
    remarks: tuple[str, ...] = ()  # what a reader should know about the data


@dataclass(frozen=True)
class StreamEntry:
    kind: str
    samples: int
    simulated: bool
    rate_hz: float | None = None
    about: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Manifest:
    id: str
    duration_s: float
    origin: Origin
    streams: dict[str, StreamEntry]
    sha256: dict[str, str] = field(default_factory=dict)  # of each sealed file, by its name

    def summary(self) -> dict[str, Any]:
        """The `flight` object of the JSON output."""
        lesson = self.origin.lesson or {}
        return {
            "id": self.id,
            "pilot": self.origin.pilot,
            "duration_s": round(self.duration_s, 3),
            "simulated": self.origin.simulated,
            "started_at": self.origin.started_at,
            "source": self.origin.source,
            "aircraft": self.origin.aircraft,
            "scenario": lesson.get("scenario"),
            "level": lesson.get("level"),
            "remarks": list(self.origin.remarks),
        }

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}, indent=1)


def origin_from(fields: dict[str, Any]) -> Origin:
    return Origin(**{**fields, "remarks": tuple(fields["remarks"])})


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    if not path.is_file():
        raise DownwindError(
            f"{folder} is not a flight: it has no {MANIFEST_FILE}. Give a flight's id, its folder, or a log file."
        )
    try:
        fields = json.loads(path.read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise DownwindError(
                f"{folder} is in flight format {fields['format_version']}, and this Downwind reads up to "
                f"{FORMAT_VERSION}. Upgrade Downwind to open it."
            )
        return Manifest(
            id=str(fields["id"]),
            duration_s=float(fields["duration_s"]),
            origin=origin_from(fields["origin"]),
            streams={name: StreamEntry(**entry) for name, entry in fields["streams"].items()},
            sha256=dict(fields["sha256"]),
        )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise DownwindError(f"{path} is damaged ({error!r}). Restore it from a backup.") from error


def checked_pilot(pilot: str | None) -> str | None:
    """A pilot's id is a pseudonym of the user's choice. It is only ever data, never part of a path."""
    if pilot is None:
        return None
    pilot = pilot.strip()
    if not (0 < len(pilot) <= MAX_PILOT_LENGTH and pilot.isprintable()):
        raise DownwindError(
            f"{pilot[:80]!r} can't be a pilot's id: use 1 to {MAX_PILOT_LENGTH} printable characters, such as P07."
        )
    return pilot
