"""Whom training plays, and whom it must never meet."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np

from arena.errors import ArenaError
from arena.league import LEAGUE_SEEDS
from arena.players import Player, PlayerSpec, load_player
from arena.players.named_pools import POOLS, is_test_opponent
from arena.players.names import LEAGUE_PREFIX
from arena.players.player import PolicyPlayer
from arena.players.pools import load_opponents
from arena.players.roshambo import PREFIX, RoShamBoBot
from policies.simple import Constant

Opponents = PlayerSpec | Iterable[PlayerSpec]

# The default opponents' shares of the games. The league's training seeds have the rest.
DEFAULT_SHARES = {"roshambo-train": 0.22, "learners-train": 0.22}
DEFAULT_VALIDATION = ("league-validation", "learners-validation")


def training_opponent(rng: np.random.Generator) -> str:
    """The name of one of the default opponents."""
    draw = rng.random()
    for pool, share in DEFAULT_SHARES.items():
        if (draw := draw - share) < 0:
            return str(rng.choice(POOLS[pool].names()))
    seeds = LEAGUE_SEEDS["train"]
    return f"{LEAGUE_PREFIX}{seeds[rng.integers(len(seeds))]}"


def default_opponents(rng: np.random.Generator) -> Iterator[Player]:
    """The default opponents, without end."""
    return (load_player(training_opponent(rng)) for _ in count())


def opponent_groups(specs: Opponents) -> list[list[Player]]:
    """The players of each pool, folder or single player given. Test opponents are refused."""
    if isinstance(specs, str | os.PathLike) or not isinstance(specs, Iterable):
        specs = [specs]
    groups = [load_opponents([spec]) for spec in specs]
    if not groups:
        raise ArenaError("the list of opponents is empty; name an opponent")
    for player in (player for group in groups for player in group):
        refuse_test_opponent(player)
    return groups


def in_turn(groups: Sequence[Sequence[Player]], rng: np.random.Generator) -> Iterator[Player]:
    """Opponents without end. The groups take turns, and so do each group's members."""
    orders = [(groups[g], rng.permutation(len(groups[g]))) for g in rng.permutation(len(groups))]
    return (group[order[turn % len(order)]] for turn in count() for group, order in orders)


def refuse_test_opponent(player: Player, where: str = "") -> None:
    """Raise `ArenaError` for a player that is kept for reporting results."""
    if is_test_opponent(player):
        raise ArenaError(
            f"{player.name}{where} is a test opponent, kept for reporting results; "
            "train on league-train, learners-train, roshambo-train or bots of your own"
        )


def refuse_test_name(name: str, where: str) -> None:
    """The same for a name in a recording, which is never loaded: it might be a file's."""
    stand_in = RoShamBoBot(name) if name.startswith(PREFIX) else PolicyPlayer(name, Constant(0))
    refuse_test_opponent(stand_in, where)
