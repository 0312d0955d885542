"""An instructor's corrections to what was assumed. They are data: kept beside the flight, never recomputed."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from recordings.errors import DownwindError
from recordings.files import replace_text

CORRECTIONS_FILE = "corrections.json"


class Corrections(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    aircraft: str | None = None  # the name of a profile
    standard: Literal["private", "commercial"] | None = None
    instructor_flew_s: tuple[tuple[float, float], ...] = ()
    pilot_class: Literal["none", "3rd", "2nd", "1st"] | None = None  # at the time, for training the stick model
    circuit_height_ft: float | None = Field(None, ge=300, le=3000)
    climb_kt: float | None = Field(None, ge=25, le=300)
    downwind_kt: float | None = Field(None, ge=25, le=300)
    approach_kt: float | None = Field(None, ge=25, le=300)


def read_corrections(folder: Path | None) -> Corrections:
    if folder is None or not (folder / CORRECTIONS_FILE).exists():
        return Corrections()
    try:
        return Corrections.model_validate_json((folder / CORRECTIONS_FILE).read_bytes())
    except ValidationError as error:
        raise DownwindError(
            f"{folder / CORRECTIONS_FILE} is damaged ({error.errors()[0]['msg']}). "
            "Clear it with `downwind correct FLIGHT --clear`."
        ) from error


def write_corrections(folder: Path, corrections: Corrections) -> None:
    replace_text(folder / CORRECTIONS_FILE, corrections.model_dump_json(indent=1, exclude_defaults=True))
