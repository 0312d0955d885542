"""What the attention assessor returns."""

from assessors.results import Judged, Named, Result

CLASSES = ("normal", "concentrated", "distracted", "dangerous", "fatigued", "yawning")


class Attention(Result):
    signs: tuple[Named, ...]  # by stated rules: eyes closed, yawn, head down or eyes away
    sources: tuple[str, ...]  # of the signs
    states: tuple[Judged, ...]  # M3D-Net's, over CLASSES
    why_no_states: str | None = None
    remarks: tuple[str, ...] = ()
