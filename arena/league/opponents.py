"""One league opponent for each seed."""

from numbers import Integral
from random import Random

from arena.errors import ArenaError
from arena.league.draws import between
from arena.league.families import FAMILIES
from arena.league.wrappers import (
    Bursts,
    Named,
    Noisy,
    RandomOpening,
    RandomWhenAhead,
    RandomWhenBehind,
)
from policies.policy import Policy

LEAGUE_SEEDS = {
    "train": range(1_000_000),
    "validation": range(1_000_000, 1_000_100),
    "test": range(2_000_000, 2_000_100),
}

_SCHEDULE = [family for family, share in FAMILIES.items() for _ in range(share)]


def checked_seed(seed: int, kind: str) -> int:
    """A generated opponent's seed, as a built-in `int`."""
    if not isinstance(seed, Integral) or seed < 0:
        raise ArenaError(f"a {kind} seed is a whole number from 0, not {seed!r}")
    return int(seed)


def league_opponent(seed: int) -> Policy:
    """The league's opponent for a seed: always the same one, for three signs.

    Its label is its family, its defences and the seed, as in `markov+noise-12`.

    Args:
        seed: A whole number from 0. `LEAGUE_SEEDS` has those for training, validation and test.
    """
    dice = Random(checked_seed(seed, "league"))
    # A stride coprime to the schedule's length spreads the families over short runs of seeds.
    family = _SCHEDULE[seed * 61 % len(_SCHEDULE)]
    policy, name = family(dice), family.__name__
    if dice.random() < 0.2:
        policy, name = Noisy(policy, between(dice, 0.05, 0.5)), f"{name}+noise"
    if dice.random() < 0.15:
        policy, name = RandomOpening(policy, int(between(dice, 10, 300))), f"{name}+opening"
    if dice.random() < 0.08:
        policy, name = RandomWhenAhead(policy, dice.randint(25, 70)), f"{name}+ahead"
    if dice.random() < 0.18:
        decay, deficit = dice.choice([(0.9, 2), (0.95, 3), (0.98, 5), (0.995, 8), (1, 15)])
        policy = RandomWhenBehind(policy, between(dice, deficit / 2, deficit * 1.5), decay)
        name += "+behind"
    if dice.random() < 0.04:
        active, resting = int(between(dice, 10, 150)), int(between(dice, 10, 100))
        policy, name = Bursts(policy, active, resting), f"{name}+bursts"
    return Named(policy, f"{name}-{seed}")
