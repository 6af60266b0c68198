"""One learner for each seed: an opponent in the manner of the public bots that sample.

Each family draws settings near a public bot's. Those here may be trained on.
"""

from collections.abc import Callable
from random import Random

from arena.league.draws import between, decay
from arena.league.forecasters import ContextTree, Markov, MoveModel
from arena.league.layers import Tables
from arena.league.opponents import LEAGUE_SEEDS, checked_seed
from arena.league.past import INTERLEAVED
from arena.league.players import MetaPredictor
from arena.league.samplers import (
    BestOfThree,
    DefensiveMatcher,
    HedgedSampler,
    Leveller,
    SampledGuess,
    Sampler,
    SummedTree,
    SwitchingTree,
    Transitions,
    WildcardTree,
)
from arena.league.unseen_families import UNSEEN_FAMILIES
from arena.league.wrappers import Named
from policies.famous.tables import ScoreTable
from policies.policy import Policy

LEARNER_SEEDS = dict(LEAGUE_SEEDS)


def _transition_counts(dice: Random) -> MoveModel:
    stream = dice.choice(["theirs", "joint", "their_change"])
    fading = dice.choice([1.0, decay(dice, 20, 1000)])
    return Transitions(stream, fading, dice.choice([0, 0.1, 1]), changes=stream == "their_change")


def _summed_counts(dice: Random) -> MoveModel:
    stream, prior = dice.choice(INTERLEAVED), between(dice, 0.3, 3)
    if dice.random() < 0.35:
        return WildcardTree(stream, dice.randint(7, 9), dice.randint(1, 3), prior)
    return SummedTree(stream, dice.choice([8, 9, 9, 10, 12, 16, 16]), 1.0, prior)


def _weighted_counts(dice: Random) -> MoveModel:
    kind = dice.choice([ContextTree, SwitchingTree])
    fading = dice.choice([1.0, 1.0, decay(dice, 30, 200)])
    return kind(dice.choice(INTERLEAVED), range(dice.randint(6, 16) + 1), fading)


def _any_counts(dice: Random) -> MoveModel:
    return dice.choice([_transition_counts, _summed_counts, _weighted_counts])(dice)


def transitions(dice: Random) -> Policy:
    """Counts our move after our last move or the last round, or our change of move."""
    return Sampler(_transition_counts(dice))


def flattening(dice: Random) -> Policy:
    """Keeps its own counts level. The original has an offset of 2 and a half-life of 100."""
    return Leveller(between(dice, 1.3, 3), between(dice, 50, 200))


def summed_tree(dice: Random) -> Policy:
    """Adds up the counts at every depth of the interleaved moves, some with wildcards."""
    return Sampler(_summed_counts(dice))


def weighted_tree(dice: Random) -> Policy:
    """Mixes the depths by likelihood: context-tree weighting or switching."""
    return Sampler(_weighted_counts(dice))


def best_of_three(dice: Random) -> Policy:
    """Plays the best reply to three samples."""
    return BestOfThree(_any_counts(dice))


def hedged(dice: Random) -> Policy:
    """Lets a bandit choose between a sampler and random play."""
    fading = dice.choice([1.0, decay(dice, 20, 200)])
    return HedgedSampler(_any_counts(dice), fading, optimistic=dice.random() < 0.35)


def sampler_selection(dice: Random) -> Policy:
    """Picks among sampled past moves and Markov guesses, in all shifts, by a score near 0.85."""
    chains = [("theirs", 1), ("theirs", 2), ("joint", 1), ("joint", 2)]
    chosen = [("theirs", 0), *dice.sample(chains, dice.randint(1, 3))]
    guessers = [SampledGuess(Markov(stream, [order])) for stream, order in chosen]
    return MetaPredictor(guessers, [Tables([ScoreTable(decay(dice, 5, 9))])])


def defensive_matcher(dice: Random) -> Policy:
    """`dllu1` with noisy meta scores, which plays at random unless the best exceeds about 3."""
    limit, fading = dice.choice([6, 8, 8, 10, 12]), decay(dice, 14, 30)
    return DefensiveMatcher(limit, fading, between(dice, 0.15, 0.5), between(dice, 2.5, 4))


SEEN_FAMILIES: tuple[Callable[[Random], Policy], ...] = (
    transitions,
    flattening,
    summed_tree,
    weighted_tree,
    best_of_three,
    hedged,
    sampler_selection,
    defensive_matcher,
)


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
    seed = checked_seed(seed, "learner")
    families = SEEN_FAMILIES + UNSEEN_FAMILIES if is_test_learner(seed) else SEEN_FAMILIES
    return families[seed % len(families)]
