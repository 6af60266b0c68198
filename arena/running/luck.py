"""Measuring the luck of the players' draws, so that results can be judged without it.

This is AIVAT (Burch, Schmid, Moravčík, Morrill and Bowling, 2018). A policy states its chances
before it draws. So what a round's result is worth, less what it was expected to be worth, has a
mean of exactly 0, however worth is judged, provided that only the earlier rounds decide that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from policies.rules import Distribution, Rules


class Luck(NamedTuple):
    """What the draws of one match added to seat 0's score and margin. Each has a mean of 0."""

    score: float = 0.0
    margin: float = 0.0


def measure_luck(
    rules: Rules, moves: tuple[bytes, bytes], chances: Sequence[ArrayLike | None]
) -> Luck:
    """The luck of the rounds in `moves`.

    `chances` has, for each seat, the distribution that each of its moves was drawn from, or
    `None` if it stated none. Rows beyond the last completed round are ignored.
    """
    first, second = (np.frombuffer(seat, np.uint8) for seat in moves)
    rounds = len(first)
    if not rounds:
        return Luck()
    # A move of unknown chances counts as certain, which leaves the other seat's luck.
    mine, theirs = (
        rules.pure[played]
        if stated is None or not len(stated)
        else np.asarray(stated, float)[:rounds]
        for played, stated in zip((first, second), chances, strict=True)
    )
    results = np.array([-1, 0, 1])
    expected = np.stack([((mine @ (rules.payoff == r)) * theirs).sum(1) for r in results], 1)
    payoffs = rules.payoff[first, second]
    surprise = (payoffs[:, None] == results) - expected
    margins = (payoffs.cumsum() - payoffs)[:, None] + results
    left = rules.rounds - 1 - np.arange(rounds)[:, None]
    spread = np.sqrt(2 / 3 * left) + 1e-9
    edge = max(rules.threshold, 1) - 0.5
    worth = (_below((margins - edge) / spread) + _below((margins + edge) / spread)) / 2
    return Luck(float((surprise * worth).sum()), float((surprise @ results).sum()))


def _below(z: Distribution) -> Distribution:
    """Nearly the normal distribution function, without SciPy in every worker."""
    return (1 + np.tanh(0.8 * z + 0.0357 * z**3)) / 2
