"""Whether a margin is more than luck.

Luck is what random play gets, which is the same against any opponent.
"""

import math

import numpy as np
from numpy.typing import NDArray

from arena.running.match import Match
from policies.rules import Rules

SIGNIFICANCE, Z_95 = 0.05, 1.96


def deviations(margin: int, rounds: int, rules: Rules) -> float:
    """The margin in standard deviations of random play over that many rounds."""
    return margin / math.sqrt(_decided(rules) * rounds) if rounds else 0.0


def is_beyond_luck(match: Match) -> bool:
    """Whether random play would seldom end so far from level, on either side."""
    return 2 * chance_of_losing_by(abs(match.margin), match.rounds, match.rules) < SIGNIFICANCE


def chance_of_losing_by(deficit: int, rounds: int, rules: Rules) -> float:
    """The exact chance that random play loses by at least that much."""
    from scipy.special import bdtr

    # Over each number of rounds that were not drawn: its chance, and that of so few wins in them.
    decided = np.arange(rounds + 1)
    weights = np.diff(bdtr(decided, rounds, _decided(rules)), prepend=0)
    most_wins = np.minimum((decided - deficit) // 2, decided)
    possible = most_wins >= 0
    return min(1.0, float(weights[possible] @ bdtr(most_wins[possible], decided[possible], 0.5)))


def chance_of_hits(hits: float, rounds: int, chance: float) -> float:
    """The chance of at least that many hits, where each has that chance."""
    from scipy.special import bdtrc

    return float(bdtrc(int(round(hits, 6)) - 1, rounds, chance))


def is_tied(best: NDArray[np.floating], hits: NDArray[np.floating]) -> bool:
    """Whether luck explains how far these hits fall short of the best, round for round."""
    return bool((best - hits).sum() <= 2 * math.sqrt(((best - hits) ** 2).sum()))


def _decided(rules: Rules) -> float:
    """The share of rounds that random play does not draw."""
    return 1 - float(rules.equilibrium.max())
