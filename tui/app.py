"""The terminal UI."""

from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from tui.debrief import DebriefScreen
from tui.logbook import LogbookScreen
from workflows.debrief import Debrief


class DownwindApp(App[None]):
    TITLE = "Downwind"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q", "quit", "Quit")]

    def __init__(self, debrief: Debrief | None = None) -> None:
        super().__init__()
        self._first = debrief

    def on_mount(self) -> None:
        self.push_screen(DebriefScreen(self._first) if self._first else LogbookScreen())

    async def action_back(self) -> None:
        if any(isinstance(screen, LogbookScreen) for screen in self.screen_stack):
            await self.pop_screen()
        else:
            self.switch_screen(LogbookScreen())
