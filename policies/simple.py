"""Policies that remember one round or none."""

from typing import Annotated

import numpy as np

from policies.policy import Policy
from policies.ranges import Range
from policies.rules import SIGN_NAMES, Distribution, Rules


class Random(Policy):
    """Plays the game's Nash equilibrium."""

    def predict(self) -> Distribution:
        return self.rules.equilibrium


class Constant(Policy):
    """Always plays one sign.

    Args:
        move: 0 for rock, 1 for paper, 2 for scissors, 3 for Spock or 4 for lizard.
    """

    def __init__(self, move: Annotated[int, Range(0, len(SIGN_NAMES) - 1)]) -> None:
        self.move = int(move)

    def supports(self, signs: int) -> bool:
        return self.move < signs

    def predict(self) -> Distribution:
        return self.rules.pure[self.move]


class Prepared(Policy):
    """The base of policies whose `update` leaves the next distribution in `self.ready`.

    Until then they play at random.
    """

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.ready = rules.equilibrium

    def predict(self) -> Distribution:
        return self.ready


class Copy(Prepared):
    """Plays their last move."""

    def update(self, mine: int, theirs: int) -> None:
        self.ready = self.rules.pure[theirs]


class BeatLast(Prepared):
    """Plays what beats their last move."""

    def update(self, mine: int, theirs: int) -> None:
        self.ready = self.rules.replies[theirs]
