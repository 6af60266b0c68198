"""What each part of the champion adds, measured where it is meant to matter."""

import random
from typing import Any

from arena.measuring.stats.intervals import student_interval
from bench.adversaries import BestReply
from bench.figure import Figure, margins, run
from meta import Bank, Mixer, Variants, champion, champion_margin, champion_pool
from policies import Counter, Policy, SeedSearch


def without(kind: type) -> Policy:
    """The champion for points, less its rows of that kind."""
    return champion_margin(rows=[each for each in champion_pool() if not isinstance(each, kind)])


def seeded_bot(observation: Any, configuration: Any) -> int:
    """A bot that is random only to those who do not guess its seed."""
    if observation.step == 0:
        random.seed(42)
    return random.randint(0, 2)


def layers(scale: float) -> list[Figure]:
    """The mean margin with each part less that without it, on the same seeds."""
    league = "league-validation", 1, 300
    sequences = ["pi", "e", "de_bruijn"]
    trials: dict[str, tuple[Policy, Any, int, int]] = {
        "the bank, on the league": (without(Bank), *league),
        "the network in place of a mixer, on the league": (
            champion_margin(forecaster=Mixer()),
            *league,
        ),
        "the votes, on `ensembles`": (champion_margin(ensembles=None), "ensembles", 8, 999),
        "steering, on `geometry`": (champion_margin(steering=None), "geometry", 30, 999),
        "the famous bots, on `contest`": (without(Variants), "contest", 10, 40),
        "the sequences, on themselves": (without(Counter), sequences, 10, 100),
        "seed search, on a seeded bot": (without(SeedSearch), seeded_bot, 30, 100),
    }
    figures = []
    for name, (variant, against, games, rounds) in trials.items():
        pair = (
            run(each, against, games, scale, rounds=rounds) for each in (champion_margin(), variant)
        )
        figures.append(_gain(name, *pair))
    pair = (
        run(each, BestReply(each), 30, scale, rounds=100)
        for each in (champion(), champion_margin())
    )
    return [*figures, _gain("the fallback, on its best reply", *pair)]


def _gain(name: str, *pair: Any) -> Figure:
    gaps = margins(pair[0]) - margins(pair[1])
    measure = f"{name} ({pair[0].plan.rules.rounds} rounds)"
    return Figure(measure, gaps.mean(), "+z.1f", student_interval(gaps), gaps.size)
