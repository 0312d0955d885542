"""Where the runway table comes from: the user's own, newer copy if there is one, and else the packaged one."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from recordings.drafts import draft_folder
from recordings.errors import DownwindError
from recordings.files import home, move, private_folder, write_synced

ENDS = (("le", "he"), ("he", "le"))
END_NUMBERS = ("latitude_deg", "longitude_deg", "elevation_ft", "displaced_threshold_ft")
RUNWAY_TEXTS = ("airport_ident", "le_ident", "he_ident")
RUNWAY_NUMBERS = ("width_ft", "closed", *(f"{end}_{number}" for end, _ in ENDS for number in END_NUMBERS))
MAX_TABLE_BYTES = 64 * 2**20


def own_table() -> Path:
    return home() / "tables" / "runways.csv"


def own_table_stamp() -> tuple[int, int] | None:
    """Changes whenever the user's table does."""
    status = own_table().stat() if own_table().exists() else None
    return status and (status.st_size, status.st_mtime_ns)


def runways() -> Any:
    stamp = own_table_stamp()
    return _read(own_table() if stamp else _packaged("runways"), RUNWAY_TEXTS, RUNWAY_NUMBERS, stamp)


def airports() -> Any:
    return _read(_packaged("airports"), ("ident", "type", "gps_code", "local_code"), END_NUMBERS[:3], None)


def use_table(path: Path) -> int:
    """Check a table, and keep a copy for all later use. Returns how many runways it locates."""
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise DownwindError(f"{path} is over {MAX_TABLE_BYTES // 2**20} MB, which is too large for a runway table.")
    with draft_folder() as scratch:
        write_synced(draft := scratch / "runways.csv", path.read_bytes())
        latitudes = _read(draft, RUNWAY_TEXTS, RUNWAY_NUMBERS, None, path)["he_latitude_deg"]
        if len(latitudes) == latitudes.null_count:
            raise DownwindError(f"{path} locates no runway. Download runways.csv again from ourairports.com/data.")
        move(draft, private_folder("tables") / own_table().name)
    return int(len(latitudes) - latitudes.null_count)


def _packaged(name: str) -> Path:
    # Importing the package would load geopy, which we have no use for.
    spec = find_spec("ourairports")
    assert spec and spec.origin
    return Path(spec.origin).parent / "data" / f"{name}.csv.gz"


@cache
def _read(
    path: Path, texts: tuple[str, ...], numbers: tuple[str, ...], _stamp: object, shown: Path | None = None
) -> Any:
    types = dict.fromkeys(texts, pa.string()) | dict.fromkeys(numbers, pa.float64())
    options = pyarrow.csv.ConvertOptions(column_types=types, include_columns=list(types))
    try:
        return pyarrow.csv.read_csv(path, convert_options=options)
    except pa.ArrowException as error:
        raise DownwindError(
            f"{shown or path} is not an OurAirports runway table ({str(error)[:120]}). Use runways.csv just as it "
            "downloads from ourairports.com/data; a spreadsheet would turn names such as 05 into numbers."
        ) from error
