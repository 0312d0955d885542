"""What a terminal shows while something is being flown. It all goes to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.status import Status
from rich.text import Text

from recordings.units import clock_text
from scenarios.briefing import Briefing
from tui.keys import key_presses
from workflows.desk import Desk, Progress


class TerminalDesk(Desk):
    def __init__(self) -> None:
        super().__init__()
        self.console = Console(
            stderr=True, highlight=False, markup=False, emoji=False, soft_wrap=not sys.stderr.isatty()
        )
        self.attended = sys.stdin is not None and sys.stdin.isatty() and self.console.is_terminal
        self._status: Status | None = None
        self._read_keys: Callable[[], list[str]] = list

    @contextmanager
    def flying(self) -> Iterator[None]:
        """While this lasts, the bottom line is live and keys need no Enter."""
        with ExitStack() as stack:
            self._status = stack.enter_context(self.console.status("Setting up"))
            if self.attended:
                self._read_keys = stack.enter_context(key_presses())
            try:
                yield
            finally:
                self._status, self._read_keys = None, list

    def tell(self, message: str) -> None:
        self.console.print(message)

    def brief(self, briefing: Briefing) -> None:
        if self.console.is_terminal:
            self.console.print(f"\n{briefing.title}: {briefing.aircraft.name}, {briefing.runway.title}", style="bold")
            self.console.print("\n".join(line for line in (briefing.text, *briefing.figures()) if line))

    def progress(self, progress: Progress) -> None:
        if self._status:
            readings = f"{progress.state.height_ft:5.0f} ft {progress.state.airspeed_kt:4.0f} kt".replace("nan", "  –")
            line = f"{clock_text(progress.elapsed_s)}  {progress.phase:10} {readings}   m marks; Ctrl-C stops and saves"
            self._status.update(Text(line))

    def prompt(self, text: str | None) -> None:
        if text:
            self.console.print(f"» {text}", style="bold")

    def pressed(self) -> list[str]:
        return self._read_keys()
