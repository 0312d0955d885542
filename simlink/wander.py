"""Seeded random drift, for gusts and for human error."""

import math
from random import Random


class Wander:
    """Drifts about zero with a spread of one, and forgets its past over `memory_s`."""

    def __init__(self, random: Random, memory_s: float) -> None:
        self._random = random
        self._memory_s = memory_s
        self._value = random.gauss()

    def step(self, elapsed_s: float) -> float:
        kept = math.exp(-elapsed_s / self._memory_s)
        self._value = kept * self._value + math.sqrt(1 - kept * kept) * self._random.gauss()
        return self._value
