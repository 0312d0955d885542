"""What the workload assessor returns."""

from assessors.results import Result, Valued


class Workload(Result):
    windows: tuple[Valued, ...]  # 0 to 1; above 0.5 is raised against the pilot's rest. Absent where not measured
    sensors: tuple[str, ...]
    usual: float  # the median in this flight
    caution: str  # whom the model learnt from, and how far that carries
