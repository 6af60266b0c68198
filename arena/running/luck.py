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

RESULTS = np.array([-1, 0, 1])
# The edge to come is guessed from that of recent rounds. Any guess would be free of bias; this
# one removed the most variance from the champion's matches against the validation fields.
RECENCY = 0.99 ** np.arange(500)
EVEN_ROUNDS = 20
"""The guess starts from no edge, with the weight of this many rounds."""


class Luck(NamedTuple):
    """What the draws of one match added to seat 0's score and margin. Each has a mean of 0."""

    score: float = 0.0
    margin: float = 0.0


def measure_luck(
    rules: Rules, moves: tuple[bytes, bytes], chances: Sequence[Sequence[ArrayLike] | None]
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
    likely = np.stack([((mine @ (rules.payoff == r)) * theirs).sum(axis=1) for r in RESULTS], 1)
    payoffs = rules.payoff[first, second]
    surprises = (payoffs[:, None] == RESULTS) - likely
    worth = _scores_to_expect(rules, payoffs.cumsum() - payoffs, likely @ RESULTS)
    return Luck(float((surprises * worth).sum()), float((surprises @ RESULTS).sum()))


def _scores_to_expect(rules: Rules, margins: Distribution, edges: Distribution) -> Distribution:
    """For each round and each of its `RESULTS`, from its margin and edge before the draws."""
    rounds = len(edges)
    weights = np.convolve(np.ones(rounds), RECENCY)[:rounds] + EVEN_ROUNDS
    drift = np.convolve(edges, RECENCY)[:rounds] / weights
    left = rules.rounds - 1 - np.arange(rounds)
    final = (margins + drift * left)[:, None] + RESULTS
    variance = rules.equilibrium @ rules.payoff**2 @ rules.equilibrium
    spread = np.sqrt(variance * left)[:, None] + 1e-9
    line = max(rules.threshold, 1) - 0.5
    return (_below((final - line) / spread) + _below((final + line) / spread)) / 2


def _below(z: Distribution) -> Distribution:
    """Nearly the normal distribution function, without SciPy in every worker."""
    return (1 + np.tanh(0.8 * z + 0.0357 * z**3)) / 2
