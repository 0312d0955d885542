"""The one table of stream kinds, with their channels. A channel's name ends in its unit."""

from dataclasses import dataclass
from math import nan
from typing import NamedTuple


class AircraftState(NamedTuple):
    """One sample of the `aircraft` stream. NaN is "not known". Directions are true, and right is positive."""

    latitude_deg: float = nan
    longitude_deg: float = nan
    altitude_ft: float = nan  # geometric: GPS, or the simulator's own
    indicated_altitude_ft: float = nan  # what the altimeter shows
    height_ft: float = nan  # above the ground below
    airspeed_kt: float = nan  # indicated
    true_airspeed_kt: float = nan
    ground_speed_kt: float = nan
    vertical_speed_fpm: float = nan
    pitch_deg: float = nan
    roll_deg: float = nan
    heading_deg: float = nan
    track_deg: float = nan
    roll_rate_dps: float = nan
    pitch_rate_dps: float = nan
    yaw_rate_dps: float = nan
    normal_g: float = nan  # 1 in level flight
    lateral_g: float = nan
    angle_of_attack_deg: float = nan
    sideslip_deg: float = nan  # air from the right is positive
    stick_pitch: float = nan  # -1 to 1, back is positive
    stick_roll: float = nan
    pedal: float = nan
    throttle: float = nan  # 0 to 1
    flaps: float = nan  # 0 to 1 of full travel
    gear: float = nan  # 1 is down
    on_ground: float = nan  # 0 or 1, like the next three
    engine_running: float = nan
    autopilot: float = nan
    crashed: float = nan
    localizer_fsd: float = nan  # fraction of full scale; positive with the aircraft right of the course
    glide_slope_fsd: float = nan  # positive with the aircraft above the path
    wind_from_deg: float = nan
    wind_kt: float = nan
    visibility_sm: float = nan  # from the cockpit: 0 in cloud
    sim_time_s: float = nan  # stands still in a pause, while the flight's clock runs on


@dataclass(frozen=True)
class Kind:
    channels: tuple[str, ...]
    dtype: str


AIRCRAFT = "aircraft"

KINDS = {
    # Longitude needs double precision: single has steps of up to 5 ft.
    AIRCRAFT: Kind(AircraftState._fields, "float64"),
}
