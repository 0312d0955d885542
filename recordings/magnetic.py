"""Magnetic variation, from the World Magnetic Model of the flight's date."""

from datetime import date
from functools import cache

from pygeomag import GeoMag, decimal_year_from_date

FIRST_MODEL_YEAR, LAST_MODEL_YEAR = 2010, 2025  # those that pygeomag carries


@cache
def _model(year: int) -> GeoMag:
    return GeoMag(base_year=min(max(year, FIRST_MODEL_YEAR), LAST_MODEL_YEAR))


def variation_deg(latitude_deg: float, longitude_deg: float, day: date) -> float:
    """East is positive: true = magnetic + variation."""
    field = _model(day.year).calculate(
        latitude_deg, longitude_deg, 0, decimal_year_from_date(day), allow_date_outside_lifespan=True
    )
    return float(field.d)
