"""`--plot`, for the commands whose result has a figure."""

from pathlib import Path
from typing import Any

import click

from arena.cli.options import OutputFile
from arena.files import write_whole

FORMATS = (".png", ".svg", ".pdf")


def _picture(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in FORMATS:
        raise click.BadParameter(f"its name must end in {', '.join(FORMATS)}.")
    return path


plot_option = click.option(
    "--plot", type=OutputFile(), callback=_picture, help="Draw a picture: .png, .svg or .pdf."
)


def save_plot(name: str, result: Any, path: Path | None) -> None:
    """Draw `arena.plots.NAME(result)` into the file, if one is wanted."""
    if path:
        from arena.plots import lab

        write_whole(path, getattr(lab, name)(result))
