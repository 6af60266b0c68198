"""`rps build`."""

import os
import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.options import output_option
from arena.cli.output import exporting
from arena.errors import ArenaError
from arena.files import protecting, write_whole
from arena.showing.text import counted, printable

if TYPE_CHECKING:
    from agent.proof import Proof
    from arena.players import Player
    from policies.policy import Policy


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
    from agent.submission import sources_of
    from arena.players import load_player
    from arena.players.as_policy import policy_of
    from arena.players.kaggle import KaggleFile
    from arena.players.packing import packing
    from meta.known import with_known
    from meta.presets import DEFAULT

    spec = DEFAULT if policy is None else policy
    with exporting():
        player = load_player(spec)
        chosen = policy_of(player)
        if weights is not None:
            from arena.training.weights import with_weights

            player = load_player(chosen := with_weights(chosen, weights))
        known = _known(bots) if bots else {}
        if known and not player.is_ours:
            _proved(chosen, player)  # Among known bots, its moves could not be compared.
        text, proof = _proved(chosen := with_known(chosen, known.values()), player)
        with protecting(sources_of(chosen), {}):
            write_whole(output, text)
    knowing = f" with {counted(len(known), 'known bot')}" if known else ""
    _say(f"Wrote {spec}{knowing} to {output} ({len(text.encode()) / 1000:,.0f} kB).")
    same = f", {proof.same:,} of them compared with its source" * bool(proof.same)
    _say(f"In a clean process it played {counted(proof.rounds, 'round')}{same}.")
    for lost in proof.lost:
        _say(f"The export loses {lost}")
    for bot in (each for each in (player, *known) if isinstance(each, KaggleFile)):
        files, left_out = packing(bot)
        if files:
            _say(f"Packed with {bot.name}: {', '.join(files)}")
        if left_out:
            _say(f"Left out of {bot.name}, as unused: {_some(left_out, 20)}")
    _list_libraries(chosen)
    _say(f"Check it with: rps check {shlex.quote(str(output))}")


def _proved(policy: "Policy", player: "Player") -> tuple[str, "Proof"]:
    """The export, once it has played beside the player as a match would seat it."""
    from agent.proof import prove
    from agent.submission import export_source
    from arena.players.packing import sit_in

    text = export_source(policy)
    # A bot draws from the global generators in a match, and from its own in an export.
    return text, prove(text, policy, partial(sit_in, player), seeded=not player.forfeits)


def _say(line: str) -> None:
    click.echo(printable(line))


def _known(bots: tuple[str, ...]) -> dict["Player", "Policy"]:
    from arena.measuring.counters.loading import load_bots

    loaded, skipped = load_bots(bots, jobs=None, progress=True)
    for name, reason in skipped.items():
        _say(f"Skipped {name}: {reason}")
    if not loaded:
        raise ArenaError("none of the bots can run, so nothing was written; mend one, or add more")
    return loaded


def _list_libraries(policy: "Policy") -> None:
    from agent.submission import libraries_of
    from userland.symptoms import SCIKIT_LEARN

    if libraries := libraries_of(policy):
        _say("It needs these libraries. Where Kaggle lacks one, what imports it is lost.")
    for library, users in libraries.items():
        _say(f"  {library}: {_some(users, 3)}")
    if "sklearn" in libraries:
        _say(SCIKIT_LEARN)


def _some(names: list[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)
