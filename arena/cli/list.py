"""`rps list`."""

import inspect

import click

from arena.cli.options import json_option
from arena.cli.output import print_json


@click.command("list")
@json_option
def command(as_json: bool) -> None:
    """Name every policy, preset and field of opponents, with a line on each."""
    from arena.league.medals import MEDAL_ENSEMBLES
    from arena.players.named_pools import POOLS
    from arena.players.names import KAGGLE_POLICIES
    from arena.showing.display import Table, draw, note
    from meta.presets import DEFAULT, PRESETS
    from policies.catalogue import POLICIES

    groups = {
        "presets": {name: entry.summary for name, entry in PRESETS.items()},
        "policies": {name: entry.summary for name, entry in POLICIES.items()},
        "bots": {
            name: (inspect.getdoc(bot) or "").partition("\n")[0]
            for name, bot in KAGGLE_POLICIES.items()
        },
        "ensembles": {name: entry.summary for name, entry in MEDAL_ENSEMBLES.items()},
        "pools": {name: pool.summary for name, pool in POOLS.items()},
    }
    if as_json:
        print_json({**groups, "default": DEFAULT})
        return
    width = max(len(name) for group in groups.values() for name in group)
    tables = [
        Table(
            [title.replace("pools", "fields").ljust(width), ""],
            [(name, _line(text)) for name, text in group.items()],
            labels=2,
        )
        for title, group in groups.items()
    ]
    draw(
        [
            *tables,
            note(
                f"The default preset is {DEFAULT}. "
                "roshambo:NAME, league:SEED, learner:SEED and medalist:SEED are players too."
            ),
        ]
    )


def _line(summary: str) -> str:
    return summary[:1].upper() + summary[1:].removesuffix(".")
