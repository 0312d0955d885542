"""Commands on where the instruments are."""

from typing import Annotated

import typer

app = typer.Typer(help="Say where the instruments are on the screen.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def show(name: Annotated[str, typer.Argument(help="six-pack, glass, or one of your own.")] = "six-pack") -> None:
    """Print a panel file, to start your own from."""
    from scenarios.files import locate

    print(locate(name, "panels", "panel").read_text(encoding="utf-8-sig"), end="")
