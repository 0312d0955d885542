"""A study plan, and the order in which each pilot flies it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from recordings.errors import did_you_mean
from recordings.kinds import KINDS
from recordings.manifest import MAX_PILOT_LENGTH
from scenarios.files import Ident, Section, Word
from scenarios.scenario import Level

FOLDER = "plans"
MAX_PILOTS = 1000
VIRTUAL_PREFIX = "virtual-"


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _as_pilots(value: object) -> object:
    """A count gives P01, P02 and so on. An id alone is a pilot about whom nothing is known yet."""
    if isinstance(value, str):
        value = int(value) if re.fullmatch(r"\s*\d{1,9}\s*", value) else value.split(",")
    if type(value) is int:
        if not 0 < value <= MAX_PILOTS:
            raise ValueError(f"a study can have 1 to {MAX_PILOTS} pilots, not {value}")
        value = [f"P{number:02}" for number in range(1, value + 1)]
    return [{"id": str(x).strip()} if type(x) in (str, int) else x for x in value] if isinstance(value, list) else value


class Participant(Section):
    id: str = Field(min_length=1, max_length=MAX_PILOT_LENGTH - len(VIRTUAL_PREFIX))
    flight_hours: float | None = Field(None, ge=0, le=60000)
    simulator_hours: float | None = Field(None, ge=0, le=60000)
    virtual: Word[Literal["novice", "student", "average", "expert"]] | None = None


class Block(Section):
    kind: Word[Literal["practice", "rest", "lesson", "break"]]
    lessons: Annotated[tuple[str, ...], BeforeValidator(_listed)] = Field((), max_length=12)
    levels: Annotated[tuple[Level, ...], BeforeValidator(_listed)] = Field((), max_length=4)
    aircraft: Annotated[tuple[str, ...], BeforeValidator(_listed)] = Field((), max_length=6)  # in place of the plan's
    repeats: int = Field(1, ge=1, le=20)
    minutes: float | None = Field(None, gt=0, le=60)

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        flown = self.kind in ("practice", "lesson")
        if flown and not self.lessons:
            raise ValueError(f'a {self.kind} block needs its lessons, such as lessons = ["ils"]')
        unused = self.model_fields_set & ({"minutes"} if flown else {"lessons", "levels", "aircraft", "repeats"})
        if unused:
            raise ValueError(f"{min(unused)} has no effect in a {self.kind} block. Remove it")
        if any(len({*listed}) < len(listed) for listed in (self.lessons, self.levels, self.aircraft)):
            raise ValueError("a lesson, level or aircraft is listed twice. Use repeats")
        return self


@dataclass(frozen=True)
class Step:
    key: str  # the same however the steps are ordered, so that flights can be matched to a plan
    block: Block
    lesson: str | None = None  # None for a break
    level: int | None = None
    aircraft: str | None = None


class Plan(Section):
    title: str = Field(min_length=1, max_length=80)
    pilots: Annotated[tuple[Participant, ...], BeforeValidator(_as_pilots)] = Field(min_length=1, max_length=MAX_PILOTS)
    sensors: Annotated[tuple[Word[str], ...], BeforeValidator(_listed)] = ()
    rig: str | None = None
    tlx: Word[Literal["raw", "weighted"]] = "raw"
    seed: int = Field(0, ge=0)
    aircraft: str | None = None
    airport: Ident | None = None
    runway: Ident | None = None
    blocks: tuple[Block, ...] = Field(min_length=1, max_length=100)

    @model_validator(mode="after")
    def _names_are_right(self) -> Self:
        (commonest, times), *_ = Counter(pilot.id.casefold() for pilot in self.pilots).most_common()
        if times > 1:
            raise ValueError(f"the pilot '{commonest}' is listed twice. Give each their own id")
        for sensor in self.sensor_kinds:
            if sensor not in KINDS:
                raise ValueError(f"there is no kind of sensor '{sensor}'. {did_you_mean(sensor, KINDS)}")
        return self

    @property
    def sensor_kinds(self) -> tuple[str, ...]:
        return tuple(sensor.replace("-", "_") for sensor in self.sensors)

    def steps(self, pilot_number: int) -> list[Step]:
        """Each block's lessons and levels come in a different order for each pilot and each repeat."""
        steps = []
        counted: Counter[str] = Counter()
        for number, block in enumerate(self.blocks):
            lessons = block.lessons or ("rest" if block.kind == "rest" else None,)
            conditions = list(product(lessons, block.levels or (None,), block.aircraft or (None,)))
            for repeat in range(block.repeats):
                # Practice goes in the order written, which is usually from easy to hard.
                order = balanced_order(len(conditions), pilot_number + repeat + number)
                for condition in conditions if block.kind == "practice" else (conditions[i] for i in order):
                    name = " ".join(str(part) for part in dict.fromkeys((block.kind, *condition)) if part)
                    counted[name] += 1
                    steps.append(Step(f"{name} #{counted[name]}", block, *condition))
        return steps


def balanced_order(count: int, row: int) -> list[int]:
    """A row of a Williams square. Over `count` rows (twice that if it is odd), each condition comes equally
    often in each place, and equally often after each other one."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(count)]
    order = [(condition + row) % count for condition in first]
    return order[::-1] if count % 2 and row // count % 2 else order
