"""A channel over time, against its limits."""

from collections.abc import Sequence

import numpy as np
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from assessors.flying.results import Corridor
from recordings.streams import Floats
from recordings.units import clock_text

TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600)


class _ClockAxis(NumericAxisFormatter):
    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        step_s = next((step for step in TICK_STEPS_S if (max_ - min_) / step <= min(max_ticks, 6)), max_ - min_)
        return list(map(float, np.arange(np.ceil(min_ / step_s) * step_s, max_, step_s)))

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [clock_text(tick) for tick in ticks]


class _RowAxis(NumericAxisFormatter):
    """Ticks far enough apart that rounding each to a row does not mislead."""

    def __init__(self, plot: PlotWidget) -> None:
        self._plot = plot

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        return super().get_ticks(min_, max_, max(3, self._plot.size.height // 3))


def extremes(time_s: Floats, values: Floats, columns: int) -> tuple[Floats, Floats]:
    """The lowest and highest of each column's samples: far fewer points to draw, and no peak lost."""
    if len(values) <= 2 * columns:
        return time_s, values
    starts = np.linspace(0, len(values), columns, endpoint=False).astype(int)
    low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
    return np.repeat(time_s[starts], 2), np.column_stack([low, high]).ravel()


class Trace(PlotWidget, can_focus=False):
    DEFAULT_CSS = """
    Trace {
        & > .plot--axis { color: $panel-lighten-3; }
        & > .plot--tick { color: $foreground-darken-2; text-style: none; }
    }
    """

    def __init__(
        self, title: str, time_s: Floats, values: Floats, corridors: Sequence[Corridor], id: str, floor: float
    ) -> None:
        super().__init__(id=id, classes="plot", allow_pan_and_zoom=False)
        known = np.isfinite(values)
        self._time_s, self._values, self._corridors = time_s[known], values[known], corridors
        self._floor = floor
        self.border_title = title
        self.border_subtitle = "··· limits" if corridors else ""
        self.shown_s = (0.0, 1.0)

    def on_mount(self) -> None:
        self.margin_top, self.margin_bottom, self.margin_left = 0, 1, 6
        self.set_x_formatter(_ClockAxis())
        self.set_y_formatter(_RowAxis(self))

    def show(self, span_s: tuple[float, float], marked_s: tuple[float, float] | None) -> None:
        colours = self.app.theme_variables
        self.shown_s = span_s
        self.clear()
        shown = slice(*np.searchsorted(self._time_s, span_s))
        # Taxiing speeds would squeeze the flying into the top of the plot.
        levels = [self._values[shown][self._values[shown] >= self._floor]]
        for corridor in self._corridors:
            start_s, end_s = max(corridor.time_s[0], span_s[0]), min(corridor.time_s[-1], span_s[1])
            # Dotted, so that a limit differs from the trace by more than its colour.
            dots_s = np.arange(start_s, end_s, (span_s[1] - span_s[0]) / max(self.size.width, 40))
            for limit in (corridor.low, corridor.high):
                levels.append(np.interp(dots_s, corridor.time_s, limit))
                self.scatter(dots_s, levels[-1], marker_style=colours["text-warning"], hires_mode=HiResMode.BRAILLE)
        self._draw(shown, colours["text-primary"])
        if marked_s:
            self._draw(slice(*np.searchsorted(self._time_s, marked_s)), colours["text-error"])
            for time_s in {*marked_s}:
                if span_s[0] <= time_s <= span_s[1]:
                    self.add_v_line(time_s, colours["text-error"])
        self.set_xlimits(*span_s)
        if len(drawn := np.concatenate(levels)):
            margin = max(1.0, 0.05 * float(np.ptp(drawn)))
            self.set_ylimits(float(drawn.min()) - margin, float(drawn.max()) + margin)

    def _draw(self, samples: slice, colour: str) -> None:
        if samples.stop - samples.start > 1:
            points = extremes(self._time_s[samples], self._values[samples], 2 * max(self.size.width, 80))
            self.plot(*points, line_style=colour, hires_mode=HiResMode.BRAILLE)
