"""The flight's clock. It runs on through pauses, and everything live is handed one."""

import time
from typing import Protocol


class Clock(Protocol):
    def now_s(self) -> float: ...

    def wait_until(self, time_s: float) -> None: ...


class WallClock:
    """Real time, or a multiple of it."""

    def __init__(self, speed: float = 1.0) -> None:
        self.speed = speed

    def now_s(self) -> float:
        # Not monotonic(), which ticks every 15.6 ms on Windows before Python 3.13.
        return time.perf_counter() * self.speed

    def wait_until(self, time_s: float) -> None:
        time.sleep(max(0.0, time_s - self.now_s()) / self.speed)


class VirtualClock:
    """Jumps to whatever time is waited for, so that a flight runs as fast as the computer can fly it."""

    def __init__(self) -> None:
        self._now_s = 0.0

    def now_s(self) -> float:
        return self._now_s

    def wait_until(self, time_s: float) -> None:
        self._now_s = max(self._now_s, time_s)
