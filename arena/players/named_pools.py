"""The groups of opponents that have names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from arena.players.names import KAGGLE_BOTS, LEAGUE_PREFIX
from arena.players.player import Player
from arena.players.roshambo import RoShamBoBot, roshambo_names


@dataclass(frozen=True)
class Pool:
    """A group of opponents. `names()` lists them, and loads what that takes only then."""

    summary: str
    names: Callable[[], Sequence[str]]


def _contest() -> list[str]:
    from policies.catalogue import CONTEST_BOTS

    return list(dict.fromkeys([*CONTEST_BOTS, "anti_geometry"]))


def _rivals() -> list[str]:
    from meta.presets import PRESETS
    from policies.catalogue import FAMOUS_BOTS

    return [*FAMOUS_BOTS, *PRESETS]


def _league(split: str, size: int) -> list[str]:
    from arena.league import LEAGUE_SEEDS

    return [f"{LEAGUE_PREFIX}{seed}" for seed in LEAGUE_SEEDS[split][:size]]


POOLS: dict[str, Pool] = {
    "kaggle": Pool("Kaggle's seven built-in bots", lambda: KAGGLE_BOTS),
    "contest": Pool("The seven RPSContest bots, and anti_geometry", _contest),
    "rivals": Pool("The famous bots and the presets", _rivals),
    "league": Pool("100 generated opponents, kept for reporting", lambda: _league("test", 100)),
    "league-train": Pool("200 generated opponents to train on", lambda: _league("train", 200)),
    "league-validation": Pool(
        "100 generated opponents for choosing between designs", lambda: _league("validation", 100)
    ),
    "roshambo": Pool("OpenSpiel's 43 RoShamBo bots (extra: roshambo)", roshambo_names),
    "roshambo-train": Pool("22 RoShamBo bots to train on", lambda: roshambo_names()[0::2]),
    "roshambo-test": Pool("21 RoShamBo bots, kept for reporting", lambda: roshambo_names()[1::2]),
}


def is_test_opponent(player: Player) -> bool:
    """Whether a player is kept for reporting results, so that nothing may be tuned on it."""
    from arena.league import LEAGUE_SEEDS

    if isinstance(player, RoShamBoBot):
        return player.name in POOLS["roshambo-test"].names()
    seed = player.name.removeprefix(LEAGUE_PREFIX)
    return seed != player.name and seed.isdecimal() and int(seed) in LEAGUE_SEEDS["test"]
