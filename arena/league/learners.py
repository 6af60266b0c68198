"""One learner for each seed: an opponent in the manner of the public bots that sample."""

from collections.abc import Callable
from numbers import Integral
from random import Random

from arena.errors import ArenaError
from arena.league.learner_families import SEEN_FAMILIES
from arena.league.opponents import LEAGUE_SEEDS
from arena.league.unseen_families import UNSEEN_FAMILIES
from arena.league.wrappers import Named
from policies.policy import Policy

LEARNER_SEEDS = dict(LEAGUE_SEEDS)


def learner_opponent(seed: int) -> Policy:
    """The learner for a seed, which is the player `learner:SEED`. It plays with three signs.

    Args:
        seed: A whole number from 0. `LEARNER_SEEDS` has the ranges for training,
            validation and testing.

    >>> learner_opponent(1).label()
    'flattening-1'
    """
    family = _family(seed)
    return Named(family(Random(f"learner:{int(seed)}")), f"{family.__name__}-{seed}")


def learner_family(seed: int) -> str:
    """The name of a learner's family. The families take turns, seed by seed.

    Args:
        seed: A whole number from 0. Three of the eleven families begin only at the test seeds.

    >>> learner_family(0), learner_family(2_000_000)
    ('transitions', 'summed_tree')
    """
    return _family(seed).__name__


def is_test_learner(seed: int) -> bool:
    """Whether a seed is kept for reporting. Those past the test pool are spares for it."""
    return seed >= LEARNER_SEEDS["test"].start


def is_unseen_learner(seed: int) -> bool:
    """Whether a seed's family is one that training and validation never meet."""
    return _family(seed) in UNSEEN_FAMILIES


def _family(seed: int) -> Callable[[Random], Policy]:
    if not isinstance(seed, Integral) or seed < 0:
        raise ArenaError(f"a learner's seed is a whole number from 0, not {seed!r}")
    families = SEEN_FAMILIES + UNSEEN_FAMILIES if is_test_learner(seed) else SEEN_FAMILIES
    return families[seed % len(families)]
