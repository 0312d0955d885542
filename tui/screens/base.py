"""What every screen has."""

from typing import TYPE_CHECKING, TypeVar

from textual.binding import Binding
from textual.screen import Screen

if TYPE_CHECKING:
    from textual import getters

    from tui.app import DownwindApp

Outcome = TypeVar("Outcome")

WIDE_COLUMNS, TALL_ROWS = 120, 34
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

    def __init__(self, name: str | None = None) -> None:
        # Textual sets these only after a first layout, which would then be drawn twice.
        width, height = self.app.size
        super().__init__(
            name,
            classes=f"{'-wide' if width >= WIDE_COLUMNS else '-narrow'} {'-tall' if height >= TALL_ROWS else '-short'}",
        )

    @property
    def closing(self) -> bool:
        """Its widgets go before its timers and workers do, so those must look before they write."""
        return not self.display
