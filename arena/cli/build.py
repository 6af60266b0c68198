"""`rps build`."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.options import output_option
from arena.cli.output import exporting
from arena.errors import ArenaError
from arena.showing.text import counted, printable

if TYPE_CHECKING:
    from arena.measuring.counters.loading import Policies


class BuildCommand(click.Command):
    """Its `--counter` takes all the paths that follow it, as `bots/*.py` gives."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for arg in args:
            is_listing = spread[-2:-1] == ["--counter"] or "".join(spread[-1:])[:10] == "--counter="
            is_path = not arg.startswith("-") and os.path.exists(arg)
            spread += ["--counter", arg] if is_listing and is_path else [arg]
        return super().parse_args(ctx, spread)


@click.command("build", cls=BuildCommand)
@click.argument("policy", required=False)
@click.option(
    "--counter",
    "bots",
    multiple=True,
    metavar="BOT_OR_FOLDER...",
    help="Recognise these bots, and beat them. Put POLICY first.",
)
@click.option("--weights", metavar="FILE", help="Use these weights from `rps train`.")
@output_option("submission.py")
def command(policy: str | None, bots: tuple[str, ...], weights: str | None, output: Path) -> None:
    """Export POLICY as one file for Kaggle.

    POLICY is a name from `rps list`, FILE.py:NAME, a file from `rps tune`, or a bot.
    Without it, this builds the default preset.

    \b
    rps build --counter public_bots/ -o submission.py
    """
    from arena.players import load_policy
    from meta.known import with_known
    from meta.presets import DEFAULT

    spec = DEFAULT if policy is None else policy
    with exporting():
        from agent import export

        chosen = load_policy(spec)
        if weights is not None:
            from arena.training.weights import with_weights

            chosen = with_weights(chosen, weights)
        known = _known(bots) if bots else None
        size = export(with_known(chosen, known or ()), output).stat().st_size
    knowing = f" with {counted(len(known), 'known bot')}" if known else ""
    _say(f"Wrote {spec}{knowing} to {output} ({size / 1000:,.0f} kB).")
    if known:
        _list_libraries(known)
    _say(f"Check it with: rps check {shlex.quote(str(output))}")


def _say(line: str) -> None:
    click.echo(printable(line))


def _known(bots: tuple[str, ...]) -> "Policies":
    from arena.measuring.counters.loading import Policies, load_bots

    loaded, skipped = load_bots(bots, jobs=None, progress=True)
    for name, reason in skipped.items():
        _say(f"Skipped {name}: {reason}")
    if not loaded:
        raise ArenaError("none of the bots can run, so nothing was written; mend one, or add more")
    return Policies(loaded.values(), skipped)


def _list_libraries(known: "Policies") -> None:
    libraries = known.libraries()
    if not libraries:
        _say("The known bots import only the standard library.")
        return
    _say("The known bots import these libraries. Where Kaggle lacks one, only its bots are lost.")
    for library, users in libraries.items():
        others = f" and {len(users) - 3:,} more" * (len(users) > 3)
        _say(f"  {library}: {', '.join(users[:3])}{others}")
