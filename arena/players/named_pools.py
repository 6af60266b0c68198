"""The groups of opponents that have names."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from arena.errors import ArenaError
from arena.league import LEAGUE_SEEDS
from arena.league.learners import LEARNER_SEEDS, is_test_learner, is_unseen_learner
from arena.league.medals import MEDAL_ENSEMBLES
from arena.players.names import KAGGLE_POLICIES
from arena.players.player import Player
from arena.players.roshambo import RoShamBoBot, roshambo_names
from meta.presets import PRESETS
from policies.catalogue import CONTEST_BOTS, FAMOUS_BOTS


@dataclass(frozen=True)
class NamedPool:
    """A group of opponents. `names()` lists them, and loads what that takes only then."""

    summary: str
    names: Callable[[], Sequence[str]]


def _generated(kind: str, split: str) -> list[str]:
    return [f"{kind}:{seed}" for seed in LEAGUE_SEEDS[split][:200]]


def _splits(name: str, kind: str, what: str) -> dict[str, NamedPool]:
    return {
        name + suffix: NamedPool(summary.format(what), partial(_generated, kind, split))
        for suffix, split, summary in (
            ("", "test", "100 {}, kept for reporting"),
            ("-train", "train", "200 {} to train on"),
            ("-validation", "validation", "100 {} for choosing between designs"),
        )
    }


POOLS: dict[str, NamedPool] = {
    "kaggle": NamedPool(
        "Kaggle's seven built-in bots", lambda: ("rock", "paper", "scissors", *KAGGLE_POLICIES)
    ),
    "contest": NamedPool(
        "The seven RPSContest bots, and anti_geometry",
        lambda: list(dict.fromkeys([*CONTEST_BOTS, "anti_geometry"])),
    ),
    "rivals": NamedPool("The famous bots and the presets", lambda: [*FAMOUS_BOTS, *PRESETS]),
    "ensembles": NamedPool(
        "Four ensembles in the designs of medal winners", lambda: [*MEDAL_ENSEMBLES, "classic"]
    ),
    **_splits("league", "league", "generated opponents"),
    **_splits("medalists", "medalist", "generated ensembles"),
    **_splits("learners", "learner", "sampling learners"),
    "learners-unseen": NamedPool(
        "The 27 of `learners` whose families no other field has",
        lambda: [f"learner:{seed}" for seed in LEARNER_SEEDS["test"] if is_unseen_learner(seed)],
    ),
    "roshambo": NamedPool("OpenSpiel's 43 RoShamBo bots (extra: roshambo)", roshambo_names),
    "roshambo-train": NamedPool("22 RoShamBo bots to train on", lambda: roshambo_names()[0::2]),
    "roshambo-test": NamedPool(
        "21 RoShamBo bots, kept for reporting", lambda: roshambo_names()[1::2]
    ),
}


def list_pools() -> dict[str, list[str]]:
    """The names of the players in each pool. A pool that needs a missing extra is left out.

    >>> list_pools()["kaggle"][:3]
    ['rock', 'paper', 'scissors']
    """
    pools = {}
    for name, pool in POOLS.items():
        with suppress(ArenaError):
            pools[name] = list(pool.names())
    return pools


def is_test_opponent(player: Player) -> bool:
    """Whether a player is kept for reporting results, so that nothing may be tuned on it."""
    if isinstance(player, RoShamBoBot):
        return player.name in POOLS["roshambo-test"].names()
    kind, _, seed = player.name.partition(":")
    if not seed.isdecimal():
        return False
    if kind == "learner":
        return is_test_learner(int(seed))
    return kind in ("league", "medalist") and int(seed) in LEAGUE_SEEDS["test"]
