"""What every screen has."""

from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from textual.binding import ActiveBinding, Binding
from textual.screen import Screen
from textual.widgets import Footer

if TYPE_CHECKING:
    from textual import getters

    from tui.app import DownwindApp

Outcome = TypeVar("Outcome")

WIDE_COLUMNS, TALL_ROWS = 120, 34
IF_ROOM = "if-room"  # the id of a binding that only a wide footer shows
BACK = Binding("escape", "app.back", "Back", tooltip="Go back")


class BaseScreen(Screen[Outcome]):
    """Each explains itself in `HELP`. A binding with a tooltip is listed in the help and in the command palette."""

    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE_COLUMNS, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL_ROWS, "-tall")]  # noqa: RUF012
    DEFAULT_CSS = """
    BaseScreen {
        background: $background;
        .bar { height: auto; padding: 0 1; background: $panel; }
        .titled { border-top: solid $foreground 20%; border-title-color: $foreground; border-title-style: bold; }
        DataTable { background: $background; scrollbar-size: 1 1; }
        DataTable:focus { background-tint: $background 0%; }
        DataTable > .datatable--header { background: $background; color: $text-muted; background-tint: $background 0%; }
        VerticalScroll { scrollbar-size-vertical: 1; }
    }
    """

    if TYPE_CHECKING:
        app = getters.app(DownwindApp)

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """A wide footer has room for every command. A narrow one keeps to those that ask to be shown."""
        wide = self.app.size.width >= WIDE_COLUMNS
        return {
            key: each._replace(binding=replace(each.binding, show=wide)) if each.binding.id == IF_ROOM else each
            for key, each in super().active_bindings.items()
        }

    @property
    def closing(self) -> bool:
        """Its widgets go before its timers and workers do, so those must look before they write."""
        return not self.display

    def footer(self) -> Footer:
        wide = self.app.size.width >= WIDE_COLUMNS
        return Footer(show_command_palette=wide, compact=not wide)

    def on_resize(self) -> None:
        wide = self.size.width >= WIDE_COLUMNS
        for footer in self.query(Footer):
            if footer.compact == wide:
                footer.compact, footer.show_command_palette = not wide, wide
                self.refresh_bindings()
