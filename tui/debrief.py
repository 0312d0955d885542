"""The debrief screen: findings beside the track and the traces that show them."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, OptionList, Static, TabbedContent, TabPane

from assessors.flying.results import Check, Flying, Maneuver
from assessors.results import Finding
from recordings.errors import DownwindError
from recordings.kinds import AIRCRAFT
from recordings.units import clock_text
from tui import wording
from tui.ground_track import GroundTrack
from tui.landings import approach_lines
from tui.traces import Trace
from workflows.debrief import Debrief

ZOOM_MARGIN_S = 40
TAXI_MARGIN_S = 15
TRACES = {
    "altitude": {"indicated_altitude_ft": "Altimeter, ft", "altitude_ft": "Altitude, ft"},
    "speed": {"airspeed_kt": "Airspeed, kt", "ground_speed_kt": "Ground speed, kt (no airspeed was logged)"},
}
TABS = Binding.Group("Tabs")
VERDICT_STYLES = {"within": "$text-success", "outside": "$text-error", "not measured": "$text-muted"}


class DebriefScreen(Screen[None]):
    AUTO_FOCUS = "#findings"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "tab('findings')", "Findings", group=TABS),
        Binding("s", "tab('standard')", "Standard", group=TABS),
        Binding("t", "tab('timeline')", "Timeline", group=TABS),
        Binding("l", "tab('landings')", "Landings", group=TABS),
        Binding("i", "tab('flight')", "Flight", group=TABS),
        Binding("z", "zoom", "Zoom", tooltip="Switch between the whole flight and the chosen moment"),
        Binding("p", "next_plot", "Plot", tooltip="Show the next plot"),
        Binding("escape", "app.back", "Logbook"),
    ]
    DEFAULT_CSS = """
    DebriefScreen {
        #heading { height: auto; padding: 0 1; background: $panel; }
        #body { layout: vertical; }
        #words { height: 1fr; }
        #plots { height: 1fr; }
        TabPane, ContentSwitcher { height: 1fr; }
        OptionList, OptionList:focus { height: 1fr; border: none; padding: 0; background: $background; }
        OptionList > .option-list--option { padding: 0 1; }
        OptionList > .option-list--option-highlighted, OptionList:focus > .option-list--option-highlighted {
            background: $primary 25%; color: $foreground; text-style: none;
        }
        #flight, #landings, .empty { padding: 0 1; }
        .plot { height: 1fr; width: 1fr; border: round $panel-lighten-2; border-title-color: $foreground;
                border-subtitle-color: $text-muted; }
        &.-narrow .plot { display: none; }
        &.-narrow .plot.-chosen { display: block; }
        &.-wide #body { layout: horizontal; }
        &.-wide #words { width: 2fr; max-width: 72; }
        &.-wide #plots { width: 3fr; }
    }
    """

    def __init__(self, debrief: Debrief) -> None:
        super().__init__()
        self._debrief = debrief
        self._flying = debrief.assessment.flying or Flying()
        self._marked_s: tuple[float, float] | None = None
        self._zoomed = False

    def compose(self) -> ComposeResult:
        assessment = self._debrief.assessment
        yield Static(self._heading(), id="heading")
        with Container(id="body"):
            with TabbedContent(id="words"):
                with TabPane("[u]F[/u]indings", id="findings-tab"):
                    if assessment.findings:
                        rows = (_finding_row(number, x) for number, x in enumerate(assessment.findings, 1))
                        yield OptionList(*rows, id="findings")
                    else:
                        graded = assessment.grade is not None
                        yield Static(
                            "Nothing to fix in what was measured." if graded else "Nothing was graded.", classes="empty"
                        )
                        yield Static(self._about(), classes="empty")
                with TabPane("[u]S[/u]tandard", id="standard-tab"):
                    yield OptionList(*map(_check_row, self._flying.checks), id="standard")
                with TabPane("[u]T[/u]imeline", id="timeline-tab"):
                    yield OptionList(*map(self._maneuver_row, assessment.maneuvers), id="timeline")
                with TabPane("[u]L[/u]andings", id="landings-tab"), VerticalScroll(id="landings"):
                    yield Static(self._landings())
                with TabPane("Fl[u]i[/u]ght", id="flight-tab"), VerticalScroll(id="flight"):
                    yield Static(self._about())
            yield Vertical(*self._plots(), id="plots")
        yield Footer(show_command_palette=False)

    def _heading(self) -> Content:
        assessment = self._debrief.assessment
        flight, moves = assessment.flight, wording.movements(assessment)
        mark = (f" {wording.SIMULATED} ", "bold reverse $warning") if flight["simulated"] else ""
        shown = moves if len(moves) <= 2 else [moves[0], f"{len(moves) - 2} more", moves[-1]]
        return Content.assemble(
            mark, " " if mark else "", wording.flight_line(flight), "\n", (wording.grade_line(assessment), "bold"),
            ("\n" + " · ".join(shown), "$text-muted") if shown else "",
        )  # fmt: skip

    def _about(self) -> Content:
        parts = wording.sections(self._debrief.assessment) | {"Id": [self._debrief.flight.id]}
        parts.pop("The last approach", None)
        return Content("\n\n").join(Content.assemble((title, "bold"), "\n", "\n".join(x)) for title, x in parts.items())

    def _maneuver_row(self, maneuver: Maneuver) -> Content:
        quality = next((x for x in self._debrief.assessment.qualities if x.start_s == maneuver.start_s), None)
        remarks = [] if quality is None else [quality.reason or "", *(x.text for x in quality.deviations)]
        return Content.assemble(
            f"{clock_text(maneuver.start_s)}–{clock_text(maneuver.end_s)} ",
            (wording.capital(maneuver.name), "bold"),
            "" if maneuver.score is None else f"  {int(maneuver.score)}",
            *((f"\n  {remark}", "$text-muted") for remark in remarks if remark),
        )

    def _landings(self) -> Content:
        each = (approach_lines(self._debrief.assessment, approach) for approach in self._flying.approaches)
        blocks = [Content.assemble((first, "bold"), *(f"\n{line.strip()}" for line in rest)) for first, *rest in each]
        return Content("\n\n").join(blocks) if blocks else Content("The flight has no approach to a runway.")

    def _plots(self) -> list[Widget]:
        try:
            stream = self._debrief.flight.streams[AIRCRAFT]
            position = stream["latitude_deg"], stream["longitude_deg"]
        except (KeyError, DownwindError):
            return [Static("There is no flight data to draw.", classes="empty")]
        plots: list[Widget] = [GroundTrack(stream.time_s, *position, self._flying.runways, self._flying.maneuvers)]
        corridors = [check.corridor for check in self._flying.checks if check.corridor]
        for name, titles in TRACES.items():
            # The channel that was graded, if any was.
            graded = [corridor.channel for corridor in corridors if corridor.channel in titles]
            if channel := next((channel for channel in (*graded, *titles) if channel in stream), None):
                own = [corridor for corridor in corridors if corridor.channel == channel]
                floor = 0.8 * min(min(c.low) for c in own) if own and name == "speed" else -np.inf
                plots.append(Trace(titles[channel], stream.time_s, stream[channel], own, name, floor))
        plots[0].add_class("-chosen")
        return plots

    def on_mount(self) -> None:
        self._zoomed = self.app.size.height < 36  # too few rows to see a limit on a whole flight's scale
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self._draw))

    def on_resize(self) -> None:
        self.refresh_bindings()
        self.call_after_refresh(self._draw)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "next_plot" or self.has_class("-narrow")

    @on(OptionList.OptionHighlighted)
    def _mark(self, event: OptionList.OptionHighlighted) -> None:
        if self.query_one(TabbedContent).active != f"{event.option_list.id}-tab":
            return
        lists: dict[str | None, Sequence[Finding | Check | Maneuver]] = {
            "findings": self._debrief.assessment.findings,
            "standard": self._flying.checks,
            "timeline": self._debrief.assessment.maneuvers,
        }
        item = lists[event.option_list.id][event.option_index]
        self._marked_s = (item.start_s, item.end_s)
        channel = getattr(item.corridor if isinstance(item, Check) else item, "channel", None)
        self._choose(next((name for name, titles in TRACES.items() if channel in titles), "track"))
        self._draw()

    @on(OptionList.OptionSelected)
    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._draw()

    def action_tab(self, name: str) -> None:
        self.query_one(TabbedContent).active = f"{name}-tab"
        self.set_focus(next(iter(self.query(f"#{name}")), None))
        if isinstance(rows := self.focused, OptionList) and rows.option_count:
            rows.highlighted, again = None, rows.highlighted or 0
            rows.highlighted = again

    def action_next_plot(self) -> None:
        plots = list(self.query(".plot"))
        for plot, following in zip(plots, plots[1:] + plots[:1], strict=True):
            if plot.has_class("-chosen"):
                self._choose(following.id)
                break
        self.call_after_refresh(self._draw)

    def _choose(self, plot_id: str | None) -> None:
        for plot in self.query(".plot"):
            plot.set_class(plot.id == plot_id, "-chosen")

    def _draw(self) -> None:
        legs, duration_s = self._flying.maneuvers, max(self._debrief.flight.duration_s, 1.0)
        if self._zoomed and self._marked_s:
            span_s = (self._marked_s[0] - ZOOM_MARGIN_S, self._marked_s[1] + ZOOM_MARGIN_S)
        else:
            # Without the taxiing, which can be most of a log.
            start_s = legs[0].start_s - TAXI_MARGIN_S if legs and legs[0].name == "take-off" else 0
            span_s = (start_s, legs[-1].end_s + TAXI_MARGIN_S if legs and legs[-1].name == "landing" else duration_s)
        start_s, end_s = np.clip(span_s, 0, duration_s).tolist()
        for plot in self.query(".plot"):
            if isinstance(plot, GroundTrack | Trace):
                plot.show((start_s, end_s), self._marked_s)


def _finding_row(number: int, finding: Finding) -> Content:
    title = f"{number}. {wording.capital(finding.topic)}"
    return Content.assemble((title, "bold"), "\n", finding.text, "\n", (finding.advice, "italic $text-muted"), "\n")


def _check_row(check: Check) -> Content:
    outcome = check.verdict if check.score is None else f"{check.verdict} limits, {check.score:.0f}"
    return Content.assemble(
        (f"{wording.VERDICT_MARKS[check.verdict]} {wording.capital(check.element)}", "bold"),
        (f"  {outcome}", VERDICT_STYLES[check.verdict]),
        (f"\n{clock_text(check.start_s)}, {check.phase}: {check.detail}", "$text-muted"),
    )
