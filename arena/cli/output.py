"""Printing a command's answer, and writing its files."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import click

from arena.errors import ArenaError


def print_json(data: Any) -> None:
    """Print strict JSON on stdout."""
    click.echo(json.dumps(data, indent=2, allow_nan=False))


@contextmanager
def exporting() -> Iterator[None]:
    """Report a refused export in one line."""
    # Before any of the user's code runs, which may bring an `agent` of its own.
    from agent.errors import ExportError

    try:
        yield
    except ExportError as error:
        raise ArenaError(str(error)) from error


def deliver(result: Any, options: dict[str, Any], ladder: Any = None, **more_json: str) -> None:
    """Print a result and any ladder, then write the files, whose failure must not hide it."""
    from arena.showing.display import draw

    # Each file is tried whatever fails before it: the other file, or a pipe that `| head` closed.
    with ExitStack() as files:
        if options.get("html"):
            from arena.showing.page import write_report

            files.callback(write_report, result, options["html"], ladder=ladder)
        if options.get("csv"):
            files.callback(result.to_csv, options["csv"])
        if options["as_json"]:
            rungs = {"ladder": ladder.to_dict()} if ladder else {}
            print_json(result.to_dict() | rungs | more_json)
        else:
            draw(result.sections() + (ladder.sections() if ladder else []))
