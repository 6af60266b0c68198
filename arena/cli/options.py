"""Options that several commands share."""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]


class Number(click.ParamType):
    """A finite number within bounds. Unlike click's ranges, it keeps formulas out of the help."""

    name = "number"
    parse: type[float] | type[int] = float

    def __init__(self, min: float, max: float = math.inf) -> None:
        self.min, self.max = min, max

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        with suppress(ValueError):
            if self.min <= (number := self.parse(value)) <= self.max and number != math.inf:
                return number
        upper = "up" if self.max == math.inf else f"to {self.max}"
        self.fail(f"{value!r} is not a {self.name} from {self.min} {upper}.", param, ctx)


class Whole(Number):
    """A whole number within bounds."""

    name = "whole number"
    parse = int


class OutputFile(click.Path):
    """A file to write later, refused now if that would fail."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, readable=False, writable=True, path_type=Path)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(os.fsdecode(super().convert(os.path.expanduser(value), param, ctx)))
        if not path.name or os.fspath(value).endswith(os.sep):
            self.fail(f"{value!r} names no file.", param, ctx)
        if not path.parent.is_dir():
            self.fail(f"there is no folder {path.parent}; create it first.", param, ctx)
        # A file is replaced by a draft written beside it.
        folder = Path(os.path.realpath(path)).parent
        if (path.is_file() or not path.exists()) and not os.access(folder, os.W_OK):
            self.fail(f"the folder {folder} is read-only; choose another.", param, ctx)
        return path


class PoolCommand(click.Command):
    """A command whose `listed` option and `--recorded` take each word up to the next option."""

    listed = "--against"

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        listing = None
        for arg in args:
            if arg.startswith("-"):
                name = arg.partition("=")[0]
                listing = name if name in (self.listed, "--recorded") else None
            elif listing and spread[-1] != listing:
                spread.append(listing)
            spread.append(arg)
        return super().parse_args(ctx, spread)


def stacked(*options: Decorator) -> Decorator:
    """Several options as one decorator."""

    def decorate(function: Any) -> Any:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def count_option(name: str, default: int | None, text: str) -> Decorator:
    """An option for a number from 1 up."""
    return click.option(name, type=Whole(min=1), metavar="N", default=default, help=text)


def opponents_option(name: str, text: str, *default: str) -> Decorator:
    """An option for fields, players and folders of bots."""
    metavar = "FIELD_OR_BOT..." if name == PoolCommand.listed else "FIELD_OR_BOT"
    return click.option(name, multiple=True, default=default, metavar=metavar, help=text)


def against_option(default: str = "kaggle") -> Decorator:
    """`--against`, for a `PoolCommand`."""
    return opponents_option("--against", "Fields, players and folders of bots.", default)


def output_option(default: str) -> Decorator:
    """`-o`, for a command whose product is one file."""
    return click.option(
        "-o", "--output", type=OutputFile(), default=default, help="The file to write."
    )


seed_option = click.option(
    "--seed", default=0, metavar="N", help="The same seed, the same results."
)
jobs_option = count_option("--jobs", None, "Worker processes; by default one a core.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")
store_option = click.option(
    "--store",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep every match here, and play only those missing.",
)
rules_options = stacked(
    count_option("--rounds", 999, "Rounds in a match."),
    count_option("--signs", 3, "3, 4 or 5 (with Spock and lizard)."),
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
html_option = click.option("--html", type=OutputFile(), help="Write a report as one page.")
judging_options = stacked(
    click.option(
        "--metric",
        type=click.Choice(["score", "margin"]),
        default="score",
        help="What to measure. Kaggle ranks by score; use margin when nearly every match is won.",
    ),
    click.option(
        "--adjusted/--plain",
        default=True,
        help="Judge results less the luck of the draws, or as they were played.",
    ),
)
