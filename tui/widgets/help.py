"""Help on a screen: its own few sentences, and a table made from the keys that it really has."""

from dataclasses import replace
from typing import Any, ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from tui.widgets.dialogs import Dialog


def commands_of(screen: Screen[Any]) -> list[tuple[str, Binding]]:
    """The keys, as shown, of each action that can be taken now and is worth explaining."""
    found: dict[str, tuple[list[str], Binding]] = {}
    for node, binding, enabled, _ in screen.active_bindings.values():
        if enabled and binding.tooltip and node in (screen, screen.app):
            keys, _ = found.setdefault(binding.action, ([], binding))
            keys.append(screen.app.get_key_display(replace(binding, key_display=None)))
    return [(" ".join(dict.fromkeys(keys)), binding) for keys, binding in found.values()]


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,f1", "close", "Close")]
    DEFAULT_CSS = """
    Help #box#box { width: 100; height: 90%; max-height: 44; }
    Help #box VerticalScroll { height: 1fr; max-height: 100%; }
    """

    def __init__(self, screen: Screen[Any]) -> None:
        super().__init__("Help", screen.HELP or "")
        self._commands = commands_of(screen)

    def contents(self) -> ComposeResult:
        keys: dict[str, list[str]] = {}
        for shown, binding in self._commands:
            keys.setdefault(binding.tooltip, []).append(shown)
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", max_width=17)
        for does, shown_keys in keys.items():
            table.add_row(Text(" ".join(shown_keys)), Text(does))
        with VerticalScroll():
            yield Static(" ".join(self._text.split()), markup=False, id="text")
            yield Static(table)
