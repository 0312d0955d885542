"""Using the screens as a person does: by keys, and by reading what is shown."""

import asyncio

from textual.events import Key, Paste
from textual.keys import key_to_character

from tui.app import DownwindApp

SMALL, LARGE = (80, 24), (160, 48)
PATIENCE_S = 120
BUBBLING_TURNS = 60  # of the event loop, for a key to pass up from the focused widget to its binding
AWKWARD = "[bold]<script>"


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def until(self, holds, patience_s=PATIENCE_S):
        try:
            async with asyncio.timeout(patience_s):
                while not holds():
                    assert self.app._exception is None
                    await asyncio.sleep(0.02)
        except TimeoutError:
            raise AssertionError(f"Still waiting, at:\n{self.text}") from None

    async def sees(self, *texts):
        await self.until(lambda: all(map(self.text.__contains__, texts)))
        assert "A fault in Downwind" not in self.text

    async def press(self, *keys, sees=()):
        for key in keys:
            # Not `pilot.press`, which waits for the processor to be idle, and so for any flight to end.
            self.app.post_message(Key(key, key_to_character(key)))
            for _ in range(BUBBLING_TURNS):
                await asyncio.sleep(0)
            await self.pilot.pause(0)
        await self.sees(*([sees] if isinstance(sees, str) else sees))

    async def type(self, text):
        """Pasted, which is one event where typing would be many."""
        self.app.post_message(Paste(text))
        await self.until(lambda: text in getattr(self.app.focused, "value", ""))

    def place_of(self, text):
        return next((line.index(text), row) for row, line in enumerate(self.lines) if text in line)


def drive(script, size=LARGE, **options):
    async def run():
        async with app.run_test(size=size, notifications=True) as pilot:
            await script(User(pilot))

    app = DownwindApp(**options)
    app.animation_level = "none"
    asyncio.run(run())
    return app
