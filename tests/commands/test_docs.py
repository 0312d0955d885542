import re
from pathlib import Path

import pytest
from typer.main import get_command

from downwind.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere_and_every_command_and_option_exists(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        headings = re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE) if anchor else []
        assert not anchor or anchor in (re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings), anchor
    for line in re.findall(r"(?:^|`)downwind ([a-z][^`#\n]*)", text_of(page), re.MULTILINE):
        command, words = get_command(app), line.split()
        while hasattr(command, "get_command") and words and words[0].isalpha() and words[0].islower():
            command = command.get_command(None, words.pop(0))
        assert command, line
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", line)) <= known | {"--help"}, line


def test_the_python_examples_run(demo_flight, monkeypatch, capsys):
    monkeypatch.setenv("DOWNWIND_HOME", str(demo_flight.folder.parents[1]))
    examples = re.findall(r"```python\n(.*?)```", text_of(ROOT / "docs/commands.md"), re.DOTALL)
    exec("\n".join(examples), {})
    assert "GazeEvent(name='fixation'" in capsys.readouterr().out
