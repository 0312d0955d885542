"""The four levels of weather, and how they are fitted to a runway, an aircraft and a lesson."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from scenarios.aircraft import WindLimits

UNLIMITED_SM = 50.0
LIGHT_TURBULENCE = 0.2  # on a scale of 0 to 1
PUBLISHED_COURSE_DEG = 97.2  # KBED 11, for which the levels were written
CLOUD_CLEARANCE_FT = 500  # below cloud, as 14 CFR 91.155 asks of visual flight
CLOUD_DEPTH_FT = 5000


@dataclass(frozen=True)
class WindLayer:
    height_ft: float  # above the field
    from_deg: float  # true
    speed_kt: float
    gust_kt: float = 0.0  # on top of the steady wind
    turbulence: float = 0.0

    @property
    def toward_kt(self) -> tuple[float, float]:
        """The air's own motion, north and east."""
        angle = math.radians(self.from_deg)
        return -self.speed_kt * math.cos(angle), -self.speed_kt * math.sin(angle)

    def components_kt(self, course_deg: float) -> tuple[float, float]:
        """Headwind, and crosswind from the right."""
        angle = math.radians(self.from_deg - course_deg)
        return self.speed_kt * math.cos(angle), self.speed_kt * math.sin(angle)


@dataclass(frozen=True)
class Weather:
    layers: tuple[WindLayer, ...] = (WindLayer(0, 0, 0),)  # lowest first
    visibility_sm: float = UNLIMITED_SM
    ceiling_ft: float | None = None  # the base of an overcast, above the field

    @property
    def surface(self) -> WindLayer:
        return self.layers[0]

    def wind_at(self, height_ft: float) -> WindLayer:
        """Between layers the wind veers or backs the short way round. Beyond them it holds."""
        if height_ft <= self.surface.height_ft:
            return self.surface
        for below, above in pairwise(self.layers):
            if height_ft < above.height_ft:
                share = (height_ft - below.height_ft) / (above.height_ft - below.height_ft)
                veer_deg = (above.from_deg - below.from_deg + 180) % 360 - 180
                return WindLayer(
                    height_ft,
                    (below.from_deg + share * veer_deg) % 360,
                    below.speed_kt + share * (above.speed_kt - below.speed_kt),
                    below.gust_kt + share * (above.gust_kt - below.gust_kt),
                    below.turbulence + share * (above.turbulence - below.turbulence),
                )
        return self.layers[-1]

    def visibility_at_sm(self, height_ft: float) -> float:
        in_cloud = self.ceiling_ft is not None and 0 <= height_ft - self.ceiling_ft <= CLOUD_DEPTH_FT
        return 0.0 if in_cloud else self.visibility_sm

    def describe(self) -> str:
        wind = self.surface
        parts = [
            f"wind {round(wind.from_deg) % 360 or 360:03}° true at {wind.speed_kt:.0f} kt" if wind.speed_kt else "calm"
        ]
        if any(layer.gust_kt for layer in self.layers):
            parts.append("gusts" if wind.gust_kt else "gusts aloft")
        if any(layer.turbulence for layer in self.layers):
            parts.append("turbulence" if wind.turbulence else "turbulence aloft")
        parts.append("clear" if self.visibility_sm >= UNLIMITED_SM else f"visibility {self.visibility_sm:g} sm")
        if self.ceiling_ft is not None:
            parts.append(f"overcast at {self.ceiling_ft:.0f} ft")
        return ", ".join(parts)


# As in the CogPilot study's ILS approaches (Rao et al. 2022).
LEVELS = {
    1: Weather(),
    2: Weather((WindLayer(0, 140, 10),), visibility_sm=5, ceiling_ft=2500),
    3: Weather(
        (
            WindLayer(1000, 140, 10),
            WindLayer(1050, 140, 10, turbulence=LIGHT_TURBULENCE),  # smooth below 1000 ft, and rough above
            WindLayer(3000, 80, 10, turbulence=LIGHT_TURBULENCE),
        ),
        visibility_sm=3,
        ceiling_ft=1000,
    ),
    4: Weather(
        (
            WindLayer(800, 200, 15, turbulence=LIGHT_TURBULENCE),
            WindLayer(2800, 80, 15, gust_kt=5, turbulence=LIGHT_TURBULENCE),
            WindLayer(4800, 250, 10, turbulence=LIGHT_TURBULENCE),
        ),
        visibility_sm=1,
        ceiling_ft=400,
    ),
}


def level_weather(level: int, course_deg: float) -> Weather:
    """The winds turn with the runway, so that a level is as hard at any airport."""
    published = LEVELS[level]
    turn_deg = round(course_deg - PUBLISHED_COURSE_DEG)
    layers = (replace(x, from_deg=(x.from_deg + turn_deg) % 360) if x.speed_kt else x for x in published.layers)
    return replace(published, layers=tuple(layers))


def with_added_wind(weather: Weather, toward_deg: float, speed_kt: float) -> Weather:
    """The same push at every height."""
    layers = []
    for layer in weather.layers:
        north_kt, east_kt = layer.toward_kt
        north_kt += speed_kt * math.cos(math.radians(toward_deg))
        east_kt += speed_kt * math.sin(math.radians(toward_deg))
        from_deg = math.degrees(math.atan2(-east_kt, -north_kt)) % 360
        layers.append(replace(layer, from_deg=from_deg, speed_kt=math.hypot(north_kt, east_kt)))
    return replace(weather, layers=tuple(layers))


def made_visual(weather: Weather, course_deg: float, highest_ft: float, limits: WindLimits) -> Weather:
    """Cloud lifted clear of the lesson, and the surface wind, with its gusts, eased to the aircraft's limits."""
    surface = weather.surface
    head_kt, cross_kt = replace(surface, speed_kt=surface.speed_kt + surface.gust_kt).components_kt(course_deg)
    pairs = ((limits.crosswind_kt, abs(cross_kt)), (limits.tailwind_kt, -head_kt))
    share = min((limit_kt / wind_kt for limit_kt, wind_kt in pairs if wind_kt > limit_kt), default=1.0)
    eased = replace(surface, speed_kt=surface.speed_kt * share, gust_kt=surface.gust_kt * share)
    ceiling_ft = None if weather.ceiling_ft is None else max(weather.ceiling_ft, highest_ft + CLOUD_CLEARANCE_FT)
    return replace(weather, layers=(eased, *weather.layers[1:]), ceiling_ft=ceiling_ft)
