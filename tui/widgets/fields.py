"""The lines of a form."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.dom import DOMNode
from textual.message import Message
from textual.screen import Screen
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Label


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: str = ""
    hint: str = ""  # shown while it is empty
    choices: Mapping[str, str] | None = None  # what each value is called
    suggestions: Iterable[str] = ()


class Choice(Widget, can_focus=True):
    """One of a few values. Unlike a drop-down list, it leaves Enter to the form."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,space", "step(1)", "Next choice", show=False),
        Binding("left", "step(-1)", "Previous choice", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self, choices: Mapping[str, str], value: str, id: str) -> None:
        super().__init__(id=id)
        self._choices = choices
        self.value = value if value in choices else next(iter(choices))

    def render(self) -> Content:
        return Content.assemble(("◂ ", "dim"), self._choices[self.value], (" ▸", "dim"))

    def action_step(self, by: int) -> None:
        values = list(self._choices)
        self.value = values[(values.index(self.value) + by) % len(values)]
        self.refresh()
        self.post_message(self.Changed())

    def on_click(self) -> None:
        self.action_step(1)


class FieldLine(Horizontal):
    DEFAULT_CSS = """
    FieldLine {
        height: 1;
        & > Label { width: 20; color: $text-muted; }
        &:focus-within > Label { color: $foreground; text-style: bold; }
        & > Input, & > Choice { width: 1fr; height: 1; background: $foreground 7%; }
        & > Input:focus, & > Choice:focus { background: $primary 30%; }
    }
    """

    def __init__(self, field: Field) -> None:
        super().__init__(id=f"{field.name}-line")
        self.field = field

    def compose(self) -> ComposeResult:
        field = self.field
        yield Label(field.label, markup=False)
        if field.choices:
            yield Choice(field.choices, field.value, field.name)
        else:
            suggester = SuggestFromList(field.suggestions) if field.suggestions else None
            yield Input(field.value, field.hint, id=field.name, compact=True, suggester=suggester)


def after_typing(screen: Screen[Any], act: Callable[[], object]) -> None:
    """A screen's own keys overtake what is still on its way to a field, as when a line is pasted with its Enter."""
    (screen.focused or screen).call_later(lambda: screen.call_later(act))


def values_in(form: DOMNode) -> dict[str, str]:
    return {
        str(each.id): each.value.strip() for each in form.query("FieldLine > *") if isinstance(each, Input | Choice)
    }
