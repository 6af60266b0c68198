"""Whom training learns from, live or recorded, and whom it must never meet."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from arena.errors import ArenaError
from arena.league import LEAGUE_SEEDS
from arena.players import Player, PlayerSpec, load_player
from arena.players.named_pools import POOLS, is_test_opponent
from arena.players.names import LEAGUE_PREFIX
from arena.players.player import PolicyPlayer
from arena.players.pools import load_opponents
from arena.players.roshambo import PREFIX, RoShamBoBot
from arena.studying.lab.sides import Sides, held_out, read_sides
from arena.studying.readers import Games
from policies.simple import Constant

Opponents = PlayerSpec | Iterable[PlayerSpec]
Groups = Sequence[Sequence[Player]]

# The default opponents' shares of the games. The league's training seeds have the rest.
DEFAULT_SHARES = {"roshambo-train": 0.22, "learners-train": 0.22}
DEFAULT_VALIDATION = ("league-validation", "learners-validation")
VALIDATION_SHARE = 0.2


class RecordedGames(NamedTuple):
    """The matches to train on, those to validate on, and what was left out."""

    training: Sequence[Sides] = ()
    validation: Sequence[Sides] = ()
    notes: Sequence[str] = ()


def training_opponents(rng: np.random.Generator) -> Iterator[Player]:
    """The default opponents, without end."""
    seeds = LEAGUE_SEEDS["train"]
    while True:
        draw = rng.random()
        for pool, share in DEFAULT_SHARES.items():
            if (draw := draw - share) < 0:
                yield load_player(str(rng.choice(POOLS[pool].names())))
                break
        else:
            yield load_player(f"{LEAGUE_PREFIX}{seeds[rng.integers(len(seeds))]}")


def opponent_groups(specs: Opponents) -> Groups:
    """The players of each pool, folder or single player given. Test opponents are refused."""
    if isinstance(specs, str | os.PathLike) or not isinstance(specs, Iterable):
        specs = [specs]
    groups = [load_opponents([spec]) for spec in specs]
    if not groups:
        raise ArenaError("the list of opponents is empty; name an opponent")
    for player in (player for group in groups for player in group):
        _refuse_test_opponent(player)
    return groups


def in_turn(groups: Groups, rng: np.random.Generator) -> Iterator[Player]:
    """Opponents without end. The groups take turns, and so do each group's members."""
    orders = [(groups[g], rng.permutation(len(groups[g]))) for g in rng.permutation(len(groups))]
    return (group[order[turn % len(order)]] for turn in count() for group, order in orders)


def read_recorded(
    source: Games, team: str | None, rng: np.random.Generator, **reading: Any
) -> RecordedGames:
    """Both sides of each match, or those of `team`, with a fifth of the matches held out."""
    matches, notes = read_sides(source, None, team, both=True, three_signs_only=True, **reading)
    for each in matches:
        for name in each.match.players:
            # The name is never loaded, since it might be a file's.
            bot = RoShamBoBot(name) if name.startswith(PREFIX) else PolicyPlayer(name, Constant(0))
            _refuse_test_opponent(bot, f", in {each.origin},")
    marks = held_out([each.match.moves for each in matches], VALIDATION_SHARE, rng)
    marked = list(zip(matches, marks, strict=True))
    return RecordedGames(
        [m for m, held in marked if not held], [m for m, held in marked if held], notes
    )


def _refuse_test_opponent(player: Player, where: str = "") -> None:
    if is_test_opponent(player):
        raise ArenaError(
            f"{player.name}{where} is a test opponent, kept for reporting results; "
            "train on league-train, learners-train, roshambo-train or bots of your own"
        )
