"""The rules of the game, as Kaggle's `rps` environment plays it."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

Distribution = NDArray[np.floating[Any]]
"""A probability for each sign, or a stack of such rows."""

SIGN_NAMES = ("rock", "paper", "scissors", "spock", "lizard")


def read_only(array: Distribution) -> Distribution:
    """Lock an array that many policies will share."""
    array.flags.writeable = False
    return array


@dataclass(frozen=True)
class Rules:
    """One match's settings.

    Args:
        signs: 3 for rock, paper and scissors. 4 adds Spock, and 5 adds lizard too.
        rounds: The length of the match. Kaggle's default of `episodeSteps=1000` is 999 rounds.
        threshold: The least final margin, in rounds won less rounds lost, that wins the match.
            A smaller margin is a draw.

    >>> Rules().payoff[1].tolist()  # Paper against rock, paper and scissors.
    [1.0, 0.0, -1.0]
    """

    signs: int = 3
    rounds: int = 999
    threshold: int = 20

    def __post_init__(self) -> None:
        if self.signs not in (3, 4, 5):
            raise ValueError(f"signs must be 3, 4 or 5, not {self.signs!r}")
        if not isinstance(self.rounds, Integral) or self.rounds < 1:
            raise ValueError(f"rounds must be a whole number of at least 1, not {self.rounds!r}")
        if not self.threshold >= 0:
            raise ValueError(f"threshold must be a number of at least 0, not {self.threshold!r}")

    @cached_property
    def payoff(self) -> Distribution:
        """`payoff[mine, theirs]` is 1 for my win, 0 for a draw and -1 for my loss."""
        mine, theirs = np.indices((self.signs, self.signs))
        # The higher sign wins across an odd gap, and the lower one across an even gap.
        higher_wins = np.where((mine + theirs) % 2, 1, -1)
        return read_only((np.sign(mine - theirs) * higher_wins).astype(float))

    @cached_property
    def equilibrium(self) -> Distribution:
        """Random play, which nobody can beat. With four signs it leaves rock out."""
        weights = np.ones(self.signs)
        if self.signs == 4:
            weights[0] = 0
        return read_only(weights / weights.sum())

    @cached_property
    def pure(self) -> Distribution:
        """`pure[move]` always plays that move."""
        return read_only(np.eye(self.signs))

    @cached_property
    def replies(self) -> Distribution:
        """`replies[move]` shares its weight among the signs that beat that move.

        So `forecast @ replies` is the answer to a distribution of their moves.
        """
        beats = self.payoff.T > 0
        return read_only(beats / beats.sum(axis=1, keepdims=True))
