"""The `rps` command. A subcommand is in `runs`, or is `command` in the module of its name."""

import importlib
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from arena.cli.guard import guarded
from arena.cli.runs import RUNS
from arena.errors import ArenaError
from arena.showing.text import nearest, printable

JOBS = {
    "Submit": {
        "build": "Export a policy as one file for Kaggle.",
        "check": "Say whether Kaggle would accept a file.",
        "counters": "Show which bots can be beaten by running a copy of them.",
    },
    "Evaluate": {
        "list": "Name every built-in player and field of opponents.",
        "match": "Play two players against each other.",
        "evaluate": "Measure a player against a field of opponents.",
        "compare": "Test which of two players does better against a field.",
        "tournament": "Play a round robin, and rate the players.",
        "rank": "Find the best of many players, dropping those behind.",
        "explain": "Study a replay, a stored match or a CSV of moves.",
        "report": "Write an HTML page from stored results.",
    },
    "Experiment": {
        "screen": "Try many selectors on recorded matches.",
        "trace": "Write out what an ensemble did in each round.",
        "tune": "Search an ensemble's parameters.",
        "train": "Train the selector's network.",
        "play": "Play against a policy yourself.",
    },
}
COMMANDS = {name: summary for job in JOBS.values() for name, summary in job.items()}


class Commands(click.Group):
    """Imports only the command that runs, guards its inputs, and reports failures in one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS]  # Here `list` is a submodule, once that command is imported.

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in RUNS.commands:
            return guarded(RUNS.commands[cmd_name])
        if cmd_name in COMMANDS:
            return guarded(importlib.import_module(f"{__name__}.{cmd_name}").command)
        ctx.fail(f"there is no command {cmd_name!r}; {nearest(cmd_name, COMMANDS, 'rps --help')}")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, commands in JOBS.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), text) for name, text in commands.items()])

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _in_one_line():
            return super().parse_args(ctx, args or ["--help"])

    def invoke(self, ctx: click.Context) -> Any:
        with _in_one_line():
            return super().invoke(ctx)


@contextmanager
def _in_one_line() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        raise _failure(error.format_message(), status=2) from error
    except BrokenPipeError:
        raise  # As in `rps list | head`, which click ends quietly.
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        raise _failure(f"{where}{error.strerror or error}") from error
    except ValueError as error:
        from policies.policy import PolicyError  # Only now, since it brings NumPy.

        if not isinstance(error, ArenaError | PolicyError):
            raise
        raise _failure(str(error)) from error
    except MemoryError as error:
        raise _failure("out of memory; ask for fewer games, rounds or jobs") from error
    except KeyboardInterrupt as error:
        notes = getattr(error, "__notes__", [])
        raise _failure("; ".join(["interrupted", *notes]), status=130) from error


def _failure(message: str, status: int = 1) -> click.ClickException:
    failure = click.ClickException(printable(" ".join(message.splitlines())))
    failure.exit_code = status  # type: ignore[misc]
    return failure


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(package_name="rps-ensemble", prog_name="rps")
def main() -> None:
    """Build, measure and study agents for Kaggle's Rock-Paper-Scissors.

    A player is a name from `rps list`, a bot's file or folder, or FILE.py:NAME.
    """
    # A console with an older encoding shows an odd name as escapes, rather than losing the answer.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
