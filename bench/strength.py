"""How strong the presets are. Each function gives one table."""

import math
from pathlib import Path
from typing import Any

from arena import ArenaError, Evaluation
from arena.league.wrappers import Named, Noisy
from arena.measuring.stats.intervals import student_interval
from arena.players.pools import load_opponents
from bench.adversaries import BaitAndSwitch, BestReply, Luring
from bench.figure import Figure, margin_of, margins, run, score_of
from meta import champion
from policies import Constant, Counter, Dllu1

GREENBERG = "roshambo:greenberg"
# These give an interval of about 0.05 either way.
REAL_MATCHES = 130
REAL_TARGETS = {"medal_winners": 0.72, "hard_scripts": 0.72}
FEW_BOTS = 3


def _score(
    against: Any,
    games: int,
    scale: float,
    at_least: float | None = None,
    measure: str = "",
    **options: Any,
) -> Figure:
    result = run("champion", against, games, scale, score_only=True, **options)
    if result.record.opponent_forfeits:
        raise ArenaError(f"an opponent forfeited, which is no test of strength:\n{result}")
    return score_of(measure or f"`{against}`", result, at_least)


def real(scale: float, folder: Path) -> list[Figure]:
    """A score for each folder of bots in this one, and for each bot where they are few."""
    fields = sorted(each for each in folder.iterdir() if each.is_dir())
    if not fields:
        raise ArenaError(f"{folder} holds no folders; put each group of bots in one of its own")
    figures = []
    for field in sorted(fields, key=lambda field: len(list(field.iterdir()))):
        bots = load_opponents(field)
        games = math.ceil(REAL_MATCHES / len(bots))
        figures.append(_score(bots, games, scale, REAL_TARGETS.get(field.name), f"`{field.name}`"))
        if 1 < len(bots) <= FEW_BOTS:
            figures += [_score(bot, games, scale, None, f"of those, `{bot.name}`") for bot in bots]
    return figures


def roshambo(scale: float) -> list[Figure]:
    """Mean margins against OpenSpiel's bots, over 1,000 rounds."""

    def returns(player: str, against: str, games: int = 6) -> Evaluation:
        return run(player, against, games, scale, rounds=1000)

    ours, peer = (returns(name, "roshambo-test") for name in ("champion_margin", GREENBERG))
    return [
        margin_of("`champion_margin`, the 21 unseen bots", ours),
        margin_of("the original Greenberg, the same 21", peer),
        _ratio("ratio of those two", ours, peer, at_least=1.25),
        margin_of("`champion_margin`, all 43 bots", returns("champion_margin", "roshambo"), 375),
        margin_of("the original Greenberg, all 43", returns(GREENBERG, "roshambo")),
        margin_of("our `greenberg`, all 43", returns("greenberg", "roshambo", 3), 275),
        margin_of("our `iocaine`, all 43", returns("iocaine", "roshambo", 3), 245),
    ]


def _ratio(measure: str, first: Evaluation, second: Evaluation, at_least: float) -> Figure:
    """The ratio of two mean margins, with its interval by the delta method."""
    ours, theirs = margins(first), margins(second)
    ratio = ours.mean() / theirs.mean()
    interval = student_interval(ratio + (ours - ratio * theirs) / theirs.mean())
    return Figure(measure, ratio, ".3f", interval, ours.size, at_least)


def generated(scale: float) -> list[Figure]:
    """Scores against our own opponents. The generated ones are on their test seeds."""
    return [
        _score("league", 2, scale, 0.82),
        _score("learners", 2, scale, 0.66),
        _score("learners-unseen", 2, scale),
        _score("medalists", 1, scale),
        _score("ensembles", 10, scale, 0.7),
    ]


def modelled(scale: float) -> list[Figure]:
    """Scores against bots that the champion holds a model or a counter of."""
    samplers = ["frequency", "transition_matrix", "transition_tensor"]
    return [
        _score("geometry", 60, scale, 0.82),
        _score(samplers, 30, scale, 0.85, "`frequency` and the two `transition_` bots"),
        _score("decision_tree", 40, scale, 0.98),
        _score("contest", 25, scale, 0.98),
    ]


def adversaries(scale: float) -> list[Figure]:
    """Scores against opponents that have the champion's source."""
    best_reply = BestReply(champion())
    baiters = [
        BaitAndSwitch(best_reply, Constant(0), rounds=8, period=1000),
        BaitAndSwitch(best_reply, Constant(0), rounds=10, period=60),
        BaitAndSwitch(best_reply, Dllu1(), rounds=50, period=200),
        BaitAndSwitch(Counter(Counter(Dllu1())), Dllu1(), rounds=25, period=50),
    ]
    named = [Named(bot, f"baiter {number}") for number, bot in enumerate(baiters, 1)]
    return [
        _score(named, 25, scale, 0.7, "four bots that bait and switch"),
        _score(best_reply, 50, scale, 0.45, "its exact best reply"),
        _score(Counter(champion()), 50, scale, 0.45, "`Counter(champion())`"),
        _score(Luring(champion()), 30, scale, None, "a best reply that lures it out of retreats"),
        _score(Noisy(best_reply, 0.9), 30, scale, None, "a best reply in one round of ten"),
    ]


def other_rules(scale: float) -> list[Figure]:
    """Scores under other settings."""
    bots = ["beat_last", "frequency", "transition_tensor", "rfind_joint", "link_network"]
    return [
        *(_score(bots, 10, scale, None, f"five simple bots, {n} signs", signs=n) for n in (4, 5)),
        *(
            _score("rock", 30, scale, None, f"`rock` in 60 rounds, {n} signs", signs=n, rounds=60)
            for n in (3, 4, 5)
        ),
    ]
