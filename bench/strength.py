"""How strong the presets are. Each function gives one table."""

from typing import Any

import numpy as np

from arena import Evaluation, load_policy
from arena.league.medals import MEDAL_ENSEMBLES
from arena.league.wrappers import Named
from arena.measuring.stats.intervals import student_interval
from bench.adversaries import BaitAndSwitch, BestReply, UntilBeaten
from bench.figure import Figure, run, score_of
from bench.first_release import first_champion
from meta import champion
from policies import Constant, Counter, Dllu1

GREENBERG = "roshambo:greenberg"


def roshambo(scale: float) -> list[Figure]:
    """Mean margins against OpenSpiel's bots, over 1,000 rounds."""

    def returns(player: Any, against: Any, games: int = 10) -> Evaluation:
        return run(player, against, games, scale, rounds=1000)

    ours, peer = (returns(name, "roshambo-test") for name in ("champion_margin", GREENBERG))
    whole = returns(ours.player, "roshambo")
    closest = sorted(whole.opponents, key=lambda name: whole.opponents[name].mean_margin)[:3]
    close = returns(ours.player, closest, 40).opponents
    worst = min(close, key=lambda name: close[name].mean_margin)
    return [
        _return("`champion_margin`, the 21 unseen bots", ours),
        _return("the original Greenberg, the same 21", peer),
        _ratio("ratio of those two", ours, peer, at_least=1.25),
        _return("`champion_margin`, all 43 bots", whole, 375),
        _return(f"worst of the three closest (`{worst}`)", returns(ours.player, worst, 40), -10),
    ]


def _margins(result: Evaluation) -> np.ndarray:
    return np.reshape([match.margin for match in result.matches], (result.games, -1))


def _return(measure: str, result: Evaluation, at_least: float | None = None) -> Figure:
    """A mean margin with Student's interval. That of `evaluate` is safer, but far wider."""
    interval = student_interval(_margins(result))
    return Figure(measure, result.mean_margin, "z.1f", interval, len(result.matches), at_least)


def _ratio(measure: str, first: Evaluation, second: Evaluation, at_least: float) -> Figure:
    """The ratio of two mean margins, with its interval by the delta method."""
    ours, theirs = _margins(first), _margins(second)
    ratio = ours.mean() / theirs.mean()
    interval = student_interval(ratio + (ours - ratio * theirs) / theirs.mean())
    return Figure(measure, ratio, ".3f", interval, ours.size, at_least)


def league(scale: float) -> list[Figure]:
    """The match score on the league's test seeds."""
    return [score_of("`champion` against `league`", run("champion", "league", 4, scale), 0.82)]


def learners(scale: float) -> list[Figure]:
    """Match scores on the learners' test seeds, beside the first release's."""
    figures = []
    for pool, games, gain in (("learners", 2, 0.12), ("learners-unseen", 8, 0.05)):
        ours, first = (run(player, pool, games, scale) for player in ("champion", first_champion()))
        gap = ours.gain_over(first)
        measure = "less the first release's champion"
        figures += [
            score_of(f"`champion` against `{pool}`", ours),
            Figure(measure, gap.score, "+.3f", gap.score_interval, len(ours.matches), gain),
        ]
    return figures


def modelled(scale: float) -> list[Figure]:
    """Match scores against bots that the champion holds a model or a counter of."""
    samplers = {"geometry": 0.82, "frequency": 0.85}
    samplers |= {"transition_matrix": 0.85, "transition_tensor": 0.85}
    return [
        *(_against(name, bar, scale) for name, bar in samplers.items()),
        _against("decision_tree", 0.98, scale),
        score_of("the pool `contest`", run("champion", "contest", 25, scale), 0.98),
    ]


def ensembles(scale: float) -> list[Figure]:
    """Match scores against the sparring ensembles and the other presets."""
    return [_against(name, 0.7, scale) for name in (*MEDAL_ENSEMBLES, "classic", "lean", "bandit")]


def _against(name: str, bar: float, scale: float) -> Figure:
    opponent = Named(UntilBeaten(load_policy(name)), name)
    return score_of(f"`{name}`", run("champion", opponent, 200, scale), bar)


def yardsticks(scale: float) -> list[Figure]:
    """What other players reach on the same pools."""

    def returns(player: str, games: int) -> Evaluation:
        return run(player, "roshambo", games, scale, rounds=1000)

    return [
        _return("margin on all 43 RoShamBo bots: the original Greenberg", returns(GREENBERG, 20)),
        _return("the same for our `greenberg`", returns("greenberg", 10), 275),
        _return("the same for our `iocaine`", returns("iocaine", 10), 245),
        score_of("score on `league`: `classic`", run("classic", "league", 10, scale)),
        score_of("the same for `greenberg`", run("greenberg", "league", 10, scale)),
        score_of("score on `contest`: `classic`", run("classic", "contest", 10, scale), 0.9),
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
    stopping = [Named(UntilBeaten(bot), f"baiter {n}") for n, bot in enumerate(baiters, 1)]
    return [
        score_of("its exact best reply", run("champion", best_reply, 200, scale), 0.42),
        score_of("`Counter(champion())`", run("champion", Counter(champion()), 40, scale), 0.42),
        score_of("four bots that bait and switch", run("champion", stopping, 50, scale), 0.7),
    ]


def other_rules(scale: float) -> list[Figure]:
    """Match scores under other settings."""
    bots = ["beat_last", "frequency", "transition_tensor", "rfind_joint", "link_network"]
    return [
        *(
            score_of(f"five learners, {signs} signs", run("champion", bots, 3, scale, signs=signs))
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
