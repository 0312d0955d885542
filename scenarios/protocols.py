"""The settings and words of the scripted exercises and labelling protocols."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from scenarios.events import Seconds
from scenarios.files import Section, Word

ATTENTION_INSTRUCTIONS = {
    "normal": "Fly as you normally do.",
    "concentrated": "Fly as exactly as you can. Fix your eyes on the main instruments.",
    "distracted": "Look away from the instruments and talk, as if to a passenger.",
    "dangerous": "Turn your head right away from the screen.",
    "fatigued": "Let your head droop and your eyes close, as if nodding off.",
    "yawning": "Yawn, and keep yawning.",
}
COGNITIVE_STATES = ("focused", "distracted", "startled")
TALKING_TOPICS = (
    "Describe your journey here today, turn by turn.",
    "Explain how to cook a meal that you like, step by step.",
    "Describe each room of your home, starting at the door.",
    "Name as many airports as you can, each with its country.",
)

Exercise: TypeAlias = Literal["steep-turn-left", "steep-turn-right", "slow-flight"]
SLOW_FLIGHT_OVER_STALL = 1.25
LOOK_AT = "look:"  # what a calibration's prompt asks, before the name of an area


class AttentionProtocol(Section):
    trials_per_state: int = Field(4, ge=1, le=50)
    gap_s: Seconds = (10, 30)  # of ordinary flying before each prompt


class CognitionProtocol(Section):
    rounds: int = Field(4, ge=1, le=50)  # each has one block of each state, in a random order
    block_s: Seconds = (45, 75)
    distractions: tuple[Word[Literal["arithmetic", "talking"]], ...] = Field(("arithmetic", "talking"), min_length=1)
    startles: tuple[Word[Literal["alarm", "engine", "wind-shear"]], ...] = Field(
        ("alarm", "engine", "wind-shear"), min_length=1
    )


class AirworkSettings(Section):
    height_ft: float = Field(3000, ge=1500, le=12000)
    exercises: tuple[Word[Exercise], ...] = Field(
        ("steep-turn-left", "steep-turn-right", "slow-flight"), min_length=1, max_length=30
    )


class RestSettings(Section):
    minutes: float = Field(5, gt=0, le=60)


class CalibrationSettings(Section):
    areas: tuple[Word[Annotated[str, Field(min_length=1, max_length=40)]], ...] = Field(
        ("outside", "airspeed", "attitude", "altimeter", "turn", "heading", "vertical-speed", "needles"),
        min_length=2,
        max_length=30,
    )
    rounds: int = Field(4, ge=3, le=12)  # the last is held out, to test what the others taught


def slow_flight_kt(stall_kt: float) -> int:
    """The speed that a lesson calls for."""
    return round(SLOW_FLIGHT_OVER_STALL * stall_kt)
