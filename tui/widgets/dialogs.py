"""What is asked or shown over a screen: a question, a list, a form, and work in progress."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from threading import Event
from typing import ClassVar, Generic, TypeVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, ProgressBar, Static
from textual.widgets.option_list import Option

from recordings.errors import DownwindError, explained
from tui.widgets.fields import Field, FieldLine, after_typing, values_in
from tui.widgets.key_bar import KeyBar

Answer = TypeVar("Answer")

MOST_LISTED = 200


class Dialog(ModalScreen[Answer | None], Generic[Answer]):
    """Escape gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "Cancel")]
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $background 60%;
        #box {
            width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 1 2 0 2;
            background: $surface; border: round $primary; border-title-style: bold; border-title-color: $foreground;
        }
        #box > KeyBar { padding: 0; margin-top: 1; background: $surface; }
        VerticalScroll { height: auto; max-height: 65vh; scrollbar-size-vertical: 1; }
        OptionList { height: auto; max-height: 50vh; }
        #text { margin-bottom: 1; }
        #problem { color: $text-error; margin-top: 1; display: none; }
    }
    """

    def __init__(self, title: str, text: str = "") -> None:
        super().__init__()
        self._title, self._text = title, text

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = Content(self._title)
            yield from self.contents()
            yield KeyBar()

    def contents(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(self._text, markup=False)

    def action_close(self) -> None:
        self.dismiss(None)


class Notice(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter", "close", "Close")]


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("y", "yes", "Yes"), Binding("n,escape", "close", "No")]

    def action_yes(self) -> None:
        self.dismiss(True)


class Pick(Dialog[str]):
    """One of a list, which typing narrows."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Choose", priority=True),
        Binding("down", "move(1)", show=False),
        Binding("up", "move(-1)", show=False),
    ]

    def __init__(self, title: str, options: Mapping[str, str]) -> None:
        super().__init__(title)
        self._options = options

    def contents(self) -> ComposeResult:
        yield Input(placeholder="Type to narrow the list", compact=True, id="text")
        yield OptionList(compact=True)

    def on_mount(self) -> None:
        self._narrow()

    @on(Input.Changed)
    def _narrow(self) -> None:
        words, options = self.query_one(Input).value.casefold().split(), self.query_one(OptionList)
        found = [(key, text) for key, text in self._options.items() if all(x in text.casefold() for x in words)]
        options.set_options(Option(Content(text), key) for key, text in found[:MOST_LISTED])
        options.highlighted = 0 if found else None

    def action_move(self, by: int) -> None:
        options = self.query_one(OptionList)
        options.action_cursor_down() if by > 0 else options.action_cursor_up()

    @on(OptionList.OptionSelected)
    def action_choose(self) -> None:
        after_typing(self, self._choose)

    def _choose(self) -> None:
        if self.is_active and (chosen := self.query_one(OptionList).highlighted_option):
            self.dismiss(chosen.id)


class Form(Dialog[Answer]):
    """`submit` runs in a thread. If it raises, the form stays, with the reason and all that was typed."""

    AUTO_FOCUS = "FieldLine > Input, FieldLine > Choice"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "OK", priority=True),
        Binding("down", "app.focus_next", "Next field", priority=True),
        Binding("up", "app.focus_previous", show=False, priority=True),
    ]

    def __init__(
        self, title: str, fields: Sequence[Field], submit: Callable[[dict[str, str]], Answer], text: str = ""
    ) -> None:
        super().__init__(title, text)
        self._fields, self._submit = fields, submit
        self._saving = False

    def contents(self) -> ComposeResult:
        if self._text:
            yield Static(self._text, markup=False, id="text")
        with VerticalScroll(can_focus=False):
            yield from map(FieldLine, self._fields)
        yield Static(markup=False, id="problem")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self._saving

    def action_submit(self) -> None:
        self._saving = True
        after_typing(self, lambda: self._save(values_in(self)))

    @work
    async def _save(self, values: dict[str, str]) -> None:
        try:
            answer = await asyncio.to_thread(self._submit, values)
        except Exception as error:
            self._saving, problem = False, self.query_one("#problem", Static)
            problem.update(f"✗ {explained(error)}")
            problem.display = True
        else:
            self.dismiss(answer)


class Job:
    """What long work is given, to say how far it has got and to hear that it is no longer wanted."""

    def __init__(self) -> None:
        self.stop = Event()
        self.share: float | None = None  # that is done
        self.doing = "Working…"

    def count(self, done: int, total: int, doing: str) -> None:
        self.share, self.doing = done / total, f"{done + 1} of {total}: {doing}"

    def report(self, doing: str, share: float) -> None:
        """For an assessor, which stops if this raises."""
        if self.stop.is_set():
            raise DownwindError("Stopped.")
        self.share, self.doing = share, doing


class Busy(Dialog[Answer]):
    """Runs the work in a thread. It gives None if that was cancelled, or failed and has been reported."""

    def __init__(self, title: str, run: Callable[[Job], Answer], *, waits: bool = False) -> None:
        """With `waits`, cancelling only asks the work to stop, and what it has done by then is the answer."""
        super().__init__(title)
        self._run, self._job, self._waits = run, Job(), waits
        self._failed = False

    def contents(self) -> ComposeResult:
        yield Static("Working…", markup=False, id="text")
        yield ProgressBar(show_eta=False)

    def on_mount(self) -> None:
        self.set_interval(0.1, self._follow)
        self._work()

    def on_unmount(self) -> None:
        self._job.stop.set()

    def _follow(self) -> None:
        job = self._job
        if not self._failed and self.display:
            self.query_one(ProgressBar).update(total=None if job.share is None else 1, progress=job.share or 0)
            self.query_one("#text", Static).update("Stopping…" if job.stop.is_set() else job.doing, layout=False)

    def action_close(self) -> None:
        self._job.stop.set()
        if self._failed or not self._waits:
            self.workers.cancel_node(self)
            self.dismiss(None)

    @work
    async def _work(self) -> None:
        try:
            answer = await asyncio.to_thread(self._run, self._job)
        except Exception as error:
            if self._job.stop.is_set():
                self.dismiss(None)
                return
            self._failed = True
            self.query_one(ProgressBar).display = False
            self.query_one("#text", Static).update(Content.assemble(("✗ ", "$text-error"), explained(error)))
        else:
            self.dismiss(answer)
