"""What each part of the champion adds, measured where it is meant to matter."""

import random
from collections.abc import Iterator
from typing import Any

from arena.measuring.tuning.parts import replaced, walk
from bench.adversaries import BestReply
from bench.figure import Figure, run
from meta import (
    Bank,
    Mixer,
    SteerLearners,
    TrainedSelector,
    TrustCounters,
    Variants,
    champion,
    champion_margin,
)
from policies import DeBruijn, E, Pi, Policy, SeedSearch


def without(policy: Policy, *kinds: type) -> Policy:
    """The policy with every part of these kinds left out, or replaced by what it wraps."""
    while found := [(place, part) for place, part in walk(policy) if isinstance(part, kinds)]:
        place, part = found[0]
        if isinstance(part, SteerLearners | TrustCounters):
            policy = replaced(policy, place, part.forecaster)
        else:
            others = [each for each in dict(walk(policy))[place[:-1]] if each is not part]
            policy = replaced(policy, place[:-1], others)
    return policy


def seeded_bot(observation: Any, configuration: Any) -> int:
    """A bot that is random only to those who do not guess its seed."""
    if observation.step == 0:
        random.seed(42)
    return random.randint(0, 2)


def layers(scale: float) -> list[Figure]:
    """The mean margin with each part less that without it, on the same seeds."""
    return list(_gains(scale))


def _gains(scale: float) -> Iterator[Figure]:
    whole = champion_margin()
    bank = next(place for place, part in walk(whole) if isinstance(part, Bank))
    league = {"against": "league-validation", "games": 1, "rounds": 400}
    contest = {"against": "contest", "games": 10, "rounds": 40}
    trials: dict[str, tuple[Policy, dict[str, Any]]] = {
        "the bank, on the league": (without(whole, Bank), league),
        "the bank's leaders, on the league": (replaced(whole, bank, Bank(leaders=False)), league),
        "the trained selector in place of a mixer, on the league": (
            without(whole, TrainedSelector),
            league,
        ),
        "running no mixer beside it, on the league": (champion_margin(selectors=[Mixer()]), league),
        "steering, on the league": (without(whole, SteerLearners), league),
        "the counters, on the contest bots": (without(whole, Variants), contest),
        "`TrustCounters`, on the contest bots": (without(whole, TrustCounters), contest),
        "steering, on geometry": (
            without(whole, SteerLearners),
            {"against": "geometry", "games": 20},
        ),
        "the sequences, on themselves": (
            without(whole, Pi, E, DeBruijn),
            {"against": ["pi", "e", "de_bruijn"], "games": 3, "rounds": 100},
        ),
        "seed search, on a seeded bot": (
            without(whole, SeedSearch),
            {"against": seeded_bot, "games": 10, "rounds": 100},
        ),
    }
    for name, (variant, setting) in trials.items():
        pair = [run(player, scale=scale, **setting) for player in (whole, variant)]
        yield _gain(name, *pair)
    pair = [run(player, BestReply(player), 5, scale) for player in (champion(), whole)]
    yield _gain("`PlayForResult`, on its best reply", *pair)


def _gain(name: str, *pair: Any) -> Figure:
    gap = pair[0].gain_over(pair[1])
    measure = f"{name} ({pair[0].plan.rules.rounds} rounds)"
    return Figure(measure, gap.margin, "+z.1f", gap.margin_interval, len(pair[0].matches))
