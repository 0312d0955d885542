"""Dates and times of day, in the spellings that devices and spreadsheets use."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from recordings.streams import Floats

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
SPREADSHEET_DAY_ZERO = date(1899, 12, 30)
TIME_OF_DAY = re.compile(r"\s*(\d\d?)[:.](\d\d)[:.](\d\d(?:[.,]\d+)?)\s*(?:([ap])\.?\s?m\.?)?\s*", re.IGNORECASE)
UTC_OFFSET = re.compile(r"\s*'?([+-]?)(\d\d?):(\d\d)(?::00)?\s*")


@dataclass(frozen=True)
class Days:
    by_text: dict[str, date]  # without the texts that are not dates
    certain: bool  # False if day and month could be the other way round


def read_days(texts: Collection[str], day_first: bool | None, fits: Callable[[date], bool]) -> Days:
    """Where 03/04 could be either, the flight itself may tell: `fits` is the file's other evidence."""
    orders = [True, False] if day_first is None else [day_first]
    readings = [{text: day for text in texts if (day := _day(text, order))} for order in orders]

    def merit(reading: dict[str, date]) -> tuple[int, int, bool]:
        # A flight over midnight has two dates, which are a day apart and not a month.
        days = reading.values()
        return len(days), -(max(days) - min(days)).days if days else 0, any(map(fits, days))

    best = max(readings, key=merit)
    return Days(best, all(reading == best or merit(reading) < merit(best) for reading in readings))


def _day(text: str, day_first: bool) -> date | None:
    text = text.strip().lower()
    if re.fullmatch(r"[3-6]\d{4}", text):
        return SPREADSHEET_DAY_ZERO + timedelta(int(text))
    if re.fullmatch(r"\d{8}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    parts = re.findall(r"\d+", re.sub(r"\d+:\d\d(:\d\d)?.*", "", text)[:40])
    named = [str(number) for number, name in enumerate(MONTHS, 1) if name in text]
    if len(named) == 1 and len(parts) == 2:
        year, month, day = (parts[0], *named, parts[1]) if len(parts[0]) == 4 else (parts[1], *named, parts[0])
    elif len(parts) != 3:
        return None
    elif len(parts[0]) == 4:
        year, month, day = parts
    elif day_first or "." in text:  # no country writes the month first with dots
        day, month, year = parts
    else:
        month, day, year = parts
    try:
        return date(int(year) + (2000 if len(year) <= 2 else 0), int(month), int(day))
    except (ValueError, OverflowError):
        return None


def seconds_of_day(texts: Sequence[str]) -> Floats:
    """NaN where the text is not a time with seconds."""
    return np.array([_second_of_day(text) for text in texts], dtype=float)


def _second_of_day(text: str) -> float | None:
    match = TIME_OF_DAY.fullmatch(text)
    if not match:
        return None
    hours, minutes, seconds, half = match.groups()
    hour = int(hours) % 12 + (12 if half in "pP" else 0) if half else int(hours)
    return hour * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))


def utc_offset_s(text: str) -> float | None:
    match = UTC_OFFSET.fullmatch(text)
    if not match:
        return None
    sign, hours, minutes = match.groups()
    return (-1 if sign == "-" else 1) * (int(hours) * 3600 + int(minutes) * 60)
