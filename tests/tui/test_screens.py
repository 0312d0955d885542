import asyncio
import html
import re

import pytest
from tui.debrief import DebriefScreen

from tests.imports import import_logs
from tests.sketch import Sketch
from tui.app import DownwindApp
from workflows.debrief import debrief


def on_screen(app):
    return " ".join(html.unescape(" ".join(re.findall(r">([^<]+)</text>", app.export_screenshot()))).split())


async def until(pilot, text):
    async with asyncio.timeout(60):
        while text not in on_screen(pilot.app):
            await pilot.pause()


def drive(app, size, script):
    async def run():
        async with app.run_test(size=size) as pilot:
            await script(pilot)

    asyncio.run(run())


def test_choosing_a_finding_zooms_the_plots_to_it(demo_flight):
    ready = debrief(demo_flight)

    async def script(pilot):
        await until(pilot, "KBED 11")
        await until(pilot, "crosswind")
        for words in ("SIMULATED", f"Grade {ready.assessment.grade:.0f}", "Altimeter, ft", "Airspeed, kt", "limits"):
            assert words in on_screen(pilot.app)
        trace = pilot.app.screen.query_one("#speed")
        assert trace.shown_s[1] - trace.shown_s[0] > 250
        await pilot.press("down", "z")
        second = ready.assessment.findings[1]
        assert trace.shown_s[0] < second.start_s <= second.end_s < trace.shown_s[1] < trace.shown_s[0] + 150
        await pilot.press("s")
        await until(pilot, "Take-off centreline")
        await pilot.press("t", "down", "down", "down")
        await until(pilot, "Crosswind")
        leg = ready.assessment.maneuvers[3]
        assert trace.shown_s[0] < leg.start_s < leg.end_s < trace.shown_s[1] < trace.shown_s[0] + 200
        await pilot.press("l")
        await until(pilot, "Inner gate")
        await pilot.press("i")
        await until(pilot, "Targets")

    drive(DownwindApp(ready), (160, 48), script)


def test_a_small_terminal_shows_one_plot_at_a_time(demo_flight):
    async def script(pilot):
        for title in ("Ground track", "Altimeter, ft", "Airspeed, kt"):
            for _ in range(3):
                if title not in on_screen(pilot.app):
                    await pilot.press("p")
                    await pilot.pause()
            assert title in on_screen(pilot.app)
        assert "Ground track" not in on_screen(pilot.app)

    drive(DownwindApp(debrief(demo_flight)), (80, 24), script)


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
def test_the_logbook_opens_a_flight_and_a_pilots_id_shows_as_typed(log, size):
    import_logs([log], pilot="[bold]<b>[/]")

    async def script(pilot):
        await until(pilot, "[bold]<b>[/]")
        await pilot.press("enter")
        await until(pilot, "full-stop landing, KBED 11")
        assert "[bold]<b>[/]" in on_screen(pilot.app)
        await pilot.press("escape")
        await until(pilot, "Logbook: 1 flight")

    drive(DownwindApp(), size, script)


def test_a_first_run_offers_the_demo():
    async def script(pilot):
        await until(pilot, "No flights yet")
        await pilot.press("d")
        await until(pilot, "SIMULATED")
        assert isinstance(pilot.app.screen, DebriefScreen)

    drive(DownwindApp(), (100, 30), script)


def test_a_flight_with_nothing_to_grade_says_so(tmp_path):
    flight = import_logs([Sketch().go(3).write(tmp_path / "parked.csv")])[0].flight

    async def script(pilot):
        await until(pilot, "Not graded")
        await pilot.press("z", "s", "p", "f", "down")
        await until(pilot, "Nothing was graded")

    drive(DownwindApp(debrief(flight)), (80, 24), script)
