"""The footer. Textual's own is a widget for each key, which is a fifth of a screen's opening time, and drops none
to fit."""

from textual.binding import Binding
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

IF_ROOM = "if-room"  # the id of a binding that is left out of a narrow footer first
LAST = ("app.back", "leave", "close", "help", "quit", "command_palette")


class KeyBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    KeyBar {
        height: 1; padding-left: 1; background: $panel; text-wrap: nowrap; text-overflow: clip;
    }
    """

    def on_mount(self) -> None:
        self.auto_links = False  # or a key would lose its colour to the link's
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        active = [each.binding for each in self.screen.active_bindings.values()]
        bindings = {x.action: x for x in reversed(active) if x.show or x.id == IF_ROOM}
        keys = {x: self._key(x) for x in sorted(bindings.values(), key=lambda x: (x.action in LAST, active.index(x)))}
        spare = [binding for binding in keys if binding.id == IF_ROOM]
        while spare and sum(len(key) + 2 for key in keys.values()) > self.size.width + 2:
            del keys[spare.pop()]
        roomy = sum(len(key) + 2 for key in keys.values()) <= self.size.width + 2
        return Content("  " if roomy else " ").join(keys.values())

    def _key(self, binding: Binding) -> Content:
        key = Content.assemble(
            (self.app.get_key_display(binding), "bold $footer-key-foreground"), " ", binding.description
        )
        return key.stylize(Style.from_meta({"@click": f"app.simulate_key({binding.key!r})"}))
