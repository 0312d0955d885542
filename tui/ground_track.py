"""The path over the ground, north up and to scale."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rich.markup import escape
from textual.events import Resize
from textual_hires_canvas import Canvas, HiResMode, TextAlign

from assessors.flying.results import Maneuver
from recordings.streams import Floats
from recordings.units import signed_deg
from scenarios.legs import Leg
from scenarios.runway import Runway

CELL_HEIGHT = 2  # in cell widths
MOST_POINTS = 1500
SCALES_NM = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500)
NAMED_LEGS = (Leg.CROSSWIND, Leg.DOWNWIND, Leg.BASE, Leg.FINAL)


class GroundTrack(Canvas):
    def __init__(
        self,
        time_s: Floats,
        latitude_deg: Floats,
        longitude_deg: Floats,
        runways: Sequence[Runway],
        legs: Sequence[Maneuver],
    ) -> None:
        super().__init__(id="track", classes="plot")
        self.border_title = "Ground track, north up"
        known = np.isfinite(latitude_deg + longitude_deg)
        self._time_s, self._latitude_deg, self._longitude_deg = time_s[known], latitude_deg[known], longitude_deg[known]
        self._runways, self._legs = runways, legs
        self._span_s = (0.0, 0.0)
        self._marked_s: tuple[float, float] | None = None

    def show(self, span_s: tuple[float, float], marked_s: tuple[float, float] | None) -> None:
        self._span_s, self._marked_s = span_s, marked_s
        self._draw()

    def on_resize(self, _: Resize) -> None:
        self._draw()

    def _samples(self, span_s: tuple[float, float]) -> slice:
        start, stop = np.searchsorted(self._time_s, span_s).tolist()
        return slice(min(start, len(self._time_s) - 1), stop + 1, max(1, (stop - start) // MOST_POINTS))

    def _draw(self) -> None:
        width, height = self.size
        if width < 10 or height < 4 or not len(self._time_s):
            return
        self.reset(size=self.size)
        colours, shown = self.app.theme_variables, self._samples(self._span_s)
        origin = float(self._latitude_deg[shown][0]), float(self._longitude_deg[shown][0])

        def miles(latitude_deg: Floats, longitude_deg: Floats) -> tuple[Floats, Floats]:
            return signed_deg(longitude_deg - origin[1]) * 60 * np.cos(np.radians(origin[0])), (
                latitude_deg - origin[0]
            ) * 60

        east, north = miles(self._latitude_deg[shown], self._longitude_deg[shown])
        across_nm, up_nm = (max(float(np.ptp(miles_nm)), 0.3) for miles_nm in (east, north))
        per_nm = min((width - 10) / across_nm, (height - 3) * CELL_HEIGHT / up_nm)

        def cells(latitude_deg: Floats, longitude_deg: Floats) -> list[tuple[float, float]]:
            x, y = miles(latitude_deg, longitude_deg)
            x = width / 2 + (x - (east.min() + east.max()) / 2) * per_nm
            y = height / 2 - (y - (north.min() + north.max()) / 2) * per_nm / CELL_HEIGHT
            return list(zip(x.tolist(), y.tolist(), strict=True))

        def path(span_s: tuple[float, float]) -> list[tuple[float, float]]:
            samples = self._samples(span_s)
            return cells(self._latitude_deg[samples], self._longitude_deg[samples])

        self._line(path(self._span_s), colours["text-primary"])
        for runway in self._runways:
            ends = cells(*np.array([runway.position(-runway.displaced_ft), runway.position(runway.length_ft)]).T)
            if any(0 <= x < width and 0 <= y < height for x, y in ends):
                self._line(ends, colours["foreground"], HiResMode.QUADRANT)
                self._label(ends[0][0], ends[0][1] + 1, runway.title, colours["foreground"])
        within = [leg for leg in self._legs if self._span_s[0] <= (leg.start_s + leg.end_s) / 2 <= self._span_s[1]]
        for leg in {leg.name: leg for leg in within if leg.name in NAMED_LEGS}.values():
            x, y = path(((leg.start_s + leg.end_s) / 2,) * 2)[0]
            self._label(x, y - 1, leg.name, colours["foreground"])
        if self._marked_s:
            self._line(marked := path(self._marked_s), colours["text-error"])
            self._label(*marked[0], "◆", colours["text-error"])
        scale_nm = max((nm for nm in SCALES_NM if nm * per_nm <= width / 4), default=SCALES_NM[0])
        self.border_subtitle = f"├{'─' * max(0, min(round(scale_nm * per_nm), width // 2) - 1)}┤ {scale_nm:g} NM"

    def _line(self, points: list[tuple[float, float]], colour: str, mode: HiResMode = HiResMode.BRAILLE) -> None:
        self.draw_hires_lines([(*start, *end) for start, end in pairwise(points)], mode, colour)

    def _label(self, x: float, y: float, text: str, colour: str) -> None:
        x = min(max(x, len(text) / 2 + 1), self.size.width - len(text) / 2 - 1)
        if 0 <= y < self.size.height:
            self.write_text(int(x), int(y), f"[{colour}]{escape(text)}", TextAlign.CENTER)
