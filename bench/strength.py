"""How strong the presets are. Each function gives one table."""

from typing import Any

import numpy as np

from arena import Evaluation
from arena.stats.intervals import student_interval
from arena.tuning.paired import Difference
from bench.adversaries import BaitAndSwitch, BestReply
from bench.figure import Figure, margin_of, run, score_of
from bench.layers import without
from meta import champion, champion_margin
from policies import Constant, Counter, DeBruijn, Dllu1, E, Pi


def roshambo(scale: float) -> list[Figure]:
    """Mean margins against OpenSpiel's bots, over 1,000 rounds."""

    def returns(player: Any, against: Any = "roshambo", games: int = 20) -> Evaluation:
        return run(player, against, games, scale, rounds=1000)

    ours, peer = returns("champion_margin"), returns("roshambo:greenberg")
    unseen = [returns(name, "roshambo-test") for name in (ours.player, peer.player)]
    closest = sorted(ours.opponents, key=lambda name: ours.opponents[name].mean_margin)[:10]
    close = returns(ours.player, closest, 100).opponents
    worst = min(close, key=lambda name: close[name].mean_margin)
    no_sequences = without(champion_margin(), Pi, E, DeBruijn)
    return [
        margin_of("`champion_margin`, all 43 bots", ours, 375),
        margin_of("the same without the fixed sequences", returns(no_sequences, games=4)),
        margin_of("the original Greenberg, all 43", peer),
        margin_of("our `greenberg`, all 43", returns("greenberg", games=10), 275),
        margin_of("our `iocaine`, all 43", returns("iocaine", games=10), 245),
        margin_of("`champion_margin`, the 21 unseen", unseen[0]),
        margin_of("the original Greenberg, the unseen", unseen[1]),
        _ratio("ratio of those two", unseen[0], unseen[1], at_least=1.2),
        margin_of(
            f"worst of the ten closest bots (`{worst}`)", returns(ours.player, worst, 100), -10
        ),
    ]


def _ratio(measure: str, first: Evaluation, second: Evaluation, at_least: float) -> Figure:
    """The ratio of two mean margins, with its interval by the delta method."""
    ours, theirs = (
        np.reshape([match.margin for match in each.matches], (each.games, -1))
        for each in (first, second)
    )
    ratio = ours.mean() / theirs.mean()
    interval = student_interval(ratio + (ours - ratio * theirs) / theirs.mean())
    return Figure(measure, ratio, ".3f", interval, ours.size, at_least)


def league(scale: float) -> list[Figure]:
    """Match scores on the league's test seeds."""
    ours, *peers = (run(name, "league", 10, scale) for name in ("champion", "classic", "greenberg"))
    figures = [score_of(f"`{each.player}`", each) for each in (ours, *peers)]
    for peer in peers:
        gap = Difference.between(ours, peer)
        measure = f"`champion` less `{peer.player}`"
        figures += [Figure(measure, gap.score, ".3f", gap.score_interval, len(ours.matches), 0.05)]
    return figures


def rivals(scale: float) -> list[Figure]:
    """Match scores against the famous bots and the other presets."""
    return [
        score_of(
            "`champion` against the pool `contest`", run("champion", "contest", 20, scale), 0.98
        ),
        score_of("`classic` against the pool `contest`", run("classic", "contest", 10, scale), 0.9),
        *(
            score_of(f"`champion` against `{name}`", run("champion", name, 200, scale), 0.55)
            for name in ("classic", "lean", "bandit", "geometry")
        ),
    ]


def adversaries(scale: float) -> list[Figure]:
    """Match scores against opponents that have the champion's source."""
    best_reply = BestReply(champion())
    baiters = [
        BaitAndSwitch(best_reply, Constant(0), rounds=8, period=1000),
        BaitAndSwitch(best_reply, Constant(0), rounds=10, period=60),
        BaitAndSwitch(best_reply, Dllu1(), rounds=50, period=200),
        BaitAndSwitch(Counter(Counter(Dllu1())), Dllu1(), rounds=25, period=50),
    ]
    return [
        score_of("its exact best reply", run("champion", best_reply, 300, scale), 0.42),
        score_of("`Counter(champion())`", run("champion", Counter(champion()), 60, scale), 0.42),
        score_of("four bots that bait and switch", run("champion", baiters, 15, scale), 0.42),
    ]


def other_rules(scale: float) -> list[Figure]:
    """Match scores under other settings."""
    learners = ["beat_last", "frequency", "transition_tensor", "rfind_joint", "link_network"]
    return [
        *(
            score_of(
                f"five learners, {signs} signs", run("champion", learners, 3, scale, signs=signs)
            )
            for signs in (4, 5)
        ),
        *(
            score_of(
                f"`rock` in 60 rounds, {signs} signs",
                run("champion", "rock", 30, scale, signs=signs, rounds=60),
            )
            for signs in (3, 4, 5)
        ),
    ]
