"""The logbook screen: choose a flight to debrief."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import DataTable, Footer, Static

from recordings.errors import DownwindError
from recordings.flight import Flight
from recordings.logbook import list_flights
from tui import wording
from tui.debrief import DebriefScreen
from workflows.debrief import Debrief, debrief
from workflows.desk import Desk
from workflows.logbook import open_flight

FIRST_RUN = "No flights yet. Press d to watch a virtual pilot's circuit being debriefed, or run `downwind import FILE`."


class LogbookScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("d", "demo", "Demo", tooltip="Fly and debrief a virtual circuit")]
    DEFAULT_CSS = """
    LogbookScreen {
        #status { padding: 0 1; background: $panel; }
        DataTable { height: 1fr; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._desk = Desk()
        self._leaving = self._desk.stop

    def compose(self) -> ComposeResult:
        yield Static(id="status", markup=False)
        yield DataTable(cursor_type="row", zebra_stripes=True)
        yield Footer()

    def on_screen_resume(self) -> None:
        listing, table = list_flights(), self.query_one(DataTable)
        row = table.cursor_row
        # The id goes last, since it means least to a reader.
        table.clear(columns=True).add_columns(*wording.FLIGHT_COLUMNS[1:], wording.FLIGHT_COLUMNS[0])
        for manifest in reversed(listing.flights):
            flight_id, *cells = wording.flight_row(manifest.summary())
            table.add_row(*map(Text, (*cells, flight_id)), key=flight_id)
        table.move_cursor(row=row)
        count = len(listing.flights)
        status = f"Logbook: {count} flight{'s' * (count != 1)}. Enter opens the debrief." if count else FIRST_RUN
        self.query_one("#status", Static).update("\n".join([status, *listing.unreadable[:3]]))

    def on_unmount(self) -> None:
        self._leaving.set()

    @on(DataTable.RowSelected)
    def _chosen(self, event: DataTable.RowSelected) -> None:
        self._open(lambda: open_flight(str(event.row_key.value)))

    def action_demo(self) -> None:
        from workflows.lesson import DEMO, fly_lesson

        self._open(lambda: fly_lesson(DEMO, self._desk))

    def _open(self, get_flight: Callable[[], Flight]) -> None:
        table = self.query_one(DataTable)
        if not table.loading:
            table.loading = True
            self._load(get_flight, table)

    def _show(self, ready: Debrief) -> None:
        self.app.push_screen(DebriefScreen(ready))

    @work(thread=True)
    def _load(self, get_flight: Callable[[], Flight], table: DataTable[Text]) -> None:
        try:
            ready = debrief(get_flight())
            if not self._leaving.is_set():
                self.app.call_from_thread(self._show, ready)
        except (DownwindError, OSError) as error:
            self.notify(str(error), title="Can't open the flight", severity="error", markup=False)
        if not self._leaving.is_set():
            self.app.call_from_thread(table.set_loading, False)
