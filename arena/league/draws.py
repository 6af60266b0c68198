"""Random settings of the parts that the league's families share."""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from arena.league.fitted import Forest, Logistic, Neighbours
from arena.league.forecasters import (
    ContextTree,
    Markov,
    MarkovMixture,
    MoveModel,
    PartialMatch,
    Product,
)
from arena.league.guessers import Followers, LikeliestGuess, PastGuesser, RandomGuess, Recent
from arena.league.layers import Layer, Tables, Windows
from policies.famous.contest import direct_and_own
from policies.famous.tables import ScoreTable

T = TypeVar("T")

PLAIN_STREAMS = ("joint", "theirs", "mine")
LIMITS = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 50)


def some(dice: Random, options: Sequence[T], least: int, most: int) -> list[T]:
    """Between `least` and `most` different options, in random order."""
    return dice.sample(options, dice.randint(least, most))


def between(dice: Random, low: float, high: float) -> float:
    """A number to three decimals, as likely in one octave of the range as in another."""
    return round(low * (high / low) ** dice.random(), 3)


def decay(dice: Random, shortest: float = 2, longest: float = 100) -> float:
    """A decay that remembers between `shortest` and `longest` rounds."""
    return round(1 - 1 / between(dice, shortest, longest), 3)


def score_table(dice: Random) -> ScoreTable:
    """Mostly decayed payoffs; sometimes hit counts, lopsided gains or a drop switch."""
    kind = dice.random()
    if kind < 0.45:
        return ScoreTable(decay(dice))
    if kind < 0.6:
        return ScoreTable(decay(dice), tie=dice.choice([-1, -0.5]), anti=dice.choice([-1, -0.5]))
    if kind < 0.78:
        return ScoreTable(decay(dice), between(dice, 0.8, 1.5), -between(dice, 0.1, 0.6))
    return ScoreTable(dice.choice([1, decay(dice, 5)]), reset=dice.choice(["anti", "anti", "miss"]))


def score_tables(dice: Random) -> list[ScoreTable]:
    """A few tables, usually each with its twin that scores against one's own moves."""
    tables = [score_table(dice) for _ in range(dice.randint(2, 4))]
    return direct_and_own(*tables) if dice.random() < 0.7 else tables


def power(dice: Random) -> float:
    """0 to follow the best guess, or else the power of a vote."""
    return dice.choice([0, 0, 0, 0, 1, 2, 3])


def layers(dice: Random, depth: int) -> list[Layer]:
    """A meta-predictor's layers. The last has one way of scoring."""
    stack: list[Layer] = [
        Tables(score_tables(dice), power(dice), clip=dice.random() < 0.15)
        if dice.random() < 0.8
        else Windows(sorted(some(dice, (1, 2, 3, 5, 10, 20, 30, 50, 100, 300, 1000), 3, 6)))
        for _ in range(depth - 1)
    ]
    if dice.random() < 0.12:
        return [*stack, Windows([dice.choice([7, 12, 20, 50, 100, 1000])], power(dice))]
    table = ScoreTable(decay(dice, 5)) if dice.random() < 0.6 else score_table(dice)
    return [*stack, Tables([table], power(dice), clip=dice.random() < 0.1)]


def context_counts(dice: Random, kind: type | None = None, deepest: int = 6) -> MoveModel:
    """A Markov chain, mixture of chains, PPM or context tree, on any stream."""
    kind = kind or dice.choice([Markov, MarkovMixture, PartialMatch])
    orders = list(range(dice.randint(0, 1), dice.randint(1, deepest) + 1))
    stream, anchor = dice.choice(
        [("joint", None)] * 5
        + [("theirs", None)] * 2
        + [("mine", None), ("result", "theirs"), ("both_changes", "theirs"), ("result", "mine")]
    )
    return kind(stream, orders, dice.choice([1.0, decay(dice, 2, 30), decay(dice, 2, 30)]), anchor)


def context_model(dice: Random) -> MoveModel:
    """A context tree, PPM, or a product of small models."""
    kind = dice.choice([ContextTree, ContextTree, PartialMatch, Product])
    if kind is Product:
        parts = [context_counts(dice, deepest=3) for _ in range(dice.randint(2, 4))]
        return Product(parts, between(dice, 0.05, 0.5))
    return context_counts(dice, kind)


def forest(dice: Random, trees: int) -> MoveModel:
    """A decision tree or a sampled forest."""
    streams = ["theirs", "mine", *some(dice, ("result", "their_change", "joint"), 0, 1)]
    window = dice.choice([15, 25, 40, 60, 100, 200, 400])
    return Forest(streams, dice.randint(2, 4), window, dice.randint(2, 4), trees)


def learner(dice: Random) -> MoveModel:
    """Online logistic regression or nearest neighbours."""
    if dice.random() < 0.5:
        streams = dice.choice([["joint"], ["theirs", "mine"], ["joint", "both_changes"]])
        return Logistic(streams, dice.randint(2, 5), between(dice, 0.03, 0.5), decay(dice, 10, 500))
    window, fade = dice.choice([30, 60, 150, 400]), between(dice, 0.5, 0.85)
    return Neighbours(window, fade, between(dice, 1, 4), between(dice, 0.4, 1.2))


def followers(dice: Random) -> list[PastGuesser]:
    """History matching on several streams."""
    streams = some(dice, PLAIN_STREAMS, 3, 3) if dice.random() < 0.75 else ["joint"]
    streams += some(dice, ("result", "their_change", "both_changes"), 0, dice.choice([0, 0, 1]))
    occurrence = dice.choice(["latest"] * 6 + ["vote", "first"])
    limits = some(dice, LIMITS, 1, 1 if occurrence == "vote" else 3)
    mirrored = dice.random() < 0.9
    return [Followers(stream, limits, occurrence, mirrored) for stream in streams]


def extra_guessers(dice: Random) -> list[PastGuesser]:
    """What people add to history matching: recent moves, frequencies, small chains."""
    options = [
        Recent(list(range(1, dice.randint(1, 3) + 1))),
        RandomGuess(),
        LikeliestGuess(Markov("theirs", [0], dice.choice([1.0, decay(dice)]))),
        LikeliestGuess(context_counts(dice, deepest=2)),
    ]
    return some(dice, options, 0, 3)
