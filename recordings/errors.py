"""The one error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class DownwindError(Exception):
    """Something that the user can put right. The message names the place, the cause and the fix."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    nearest = get_close_matches(typed.lower(), names, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
