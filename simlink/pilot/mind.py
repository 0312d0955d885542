"""What the virtual pilot has been asked to do besides fly, and how it answers."""

import math
from random import Random

from simlink.lesson.prompts import Press, Prompt
from simlink.pilot.skill import Skill

# How much each thing that it can be busy with adds to its load.
BUSY_LOAD = {"talk": 0.7, "sums": 1.0, "concentrated": 0.3}
EXERCISES = ("steep-turn-left", "steep-turn-right", "slow-flight", "recover")
STARTLE_FADES_S = 6.0
PRESS_EVERY_S = 0.35


class Mind:
    def __init__(self, skill: Skill, random: Random) -> None:
        self.now_s = 0.0  # the flight's clock, which runs on in a pause
        self.activity: str | None = None  # "talk", "sums", "rest", or a state of attention that it is acting
        self.exercise: str | None = None  # called, and not yet begun
        self.startled_s = -math.inf
        self.load = 0.0  # 0 in easy flying, and about 2 at its hardest; the senses set it
        self._skill = skill
        self._random = random
        self._presses: list[Press] = []
        self._to_act: str | None = None
        self._load_s = self._flown_s = 0.0

    @property
    def startle(self) -> float:
        """1 at the shock, fading after."""
        return math.exp((self.startled_s - self.now_s) / STARTLE_FADES_S)

    @property
    def extra_load(self) -> float:
        return BUSY_LOAD.get(self.activity or "", 0.0) + 1.5 * self.startle

    @property
    def mean_load(self) -> float:
        return self._load_s / self._flown_s if self._flown_s else 0.0

    def flew(self, elapsed_s: float) -> None:
        self._load_s += self.load * elapsed_s
        self._flown_s += elapsed_s
        if self._to_act and not self._presses:
            self.activity, self._to_act = self._to_act, None

    def hear(self, prompt: Prompt) -> None:
        asks, random = prompt.asks or "", self._random
        if prompt.sound == "alarm":
            self.startled_s = self.now_s
        if asks in EXERCISES:
            self.exercise = asks
        elif asks in ("talk", "sums", "rest", "relax"):
            self.activity = None if asks == "relax" else asks
        elif asks.startswith("attention:"):
            self._to_act = asks.partition(":")[2]

        reading_s = len(prompt.text or "") / 20
        at_s = (
            self.now_s + reading_s + (0.3 + self._skill.scan_s) * (1 + 0.4 * self.load) * random.lognormvariate(0, 0.3)
        )
        if asks == "isa":
            presses = round(
                min(5, max(1, 1.5 + 1.2 * self.load + 0.4 * self._skill.misjudgement + random.gauss(0, 0.5)))
            )
        else:
            slipped = asks == "sum" and random.random() < 0.05 + 0.05 * self.load
            presses = prompt.wants_press != slipped
        self._presses += [Press(at_s + PRESS_EVERY_S * number) for number in range(presses)]

    def presses(self) -> list[Press]:
        due = [press for press in self._presses if press.time_s <= self.now_s]
        self._presses = [press for press in self._presses if press.time_s > self.now_s]
        return due

    def task_load(self) -> dict[str, int]:
        """NASA-TLX, from the load that it felt and how hard flying is for it."""
        felt = 12 + 22 * self.mean_load + 14 * self._skill.misjudgement + self._random.gauss(0, 7)
        scales = ("mental", "physical", "temporal", "performance", "effort", "frustration")
        return {scale: 5 * round(min(100, max(0, felt + self._random.gauss(0, 9))) / 5) for scale in scales}
