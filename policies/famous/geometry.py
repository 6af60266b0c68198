"""The geometry bot, which treats moves as complex numbers, and its published counter."""

import cmath

import numpy as np

from policies.famous.sharing import SharingPolicy
from policies.ranges import Count, Share
from policies.rules import Rules

_MOVE_POINTS = [cmath.exp(2j * cmath.pi * move / 3) for move in range(3)]
_NINTH_TURN = cmath.exp(2j * cmath.pi / 9)


def _point_chances(point: complex) -> list[float]:
    """The distribution that a complex number stands for."""
    rock = (1 + 2 * point.real) / 3
    paper = (1 + 2 * (point * _MOVE_POINTS[2]).real) / 3
    scissors = (1 + 2 * (point * _MOVE_POINTS[1]).real) / 3
    lowest = min(rock, paper, scissors)
    if lowest >= 0:
        return [rock, paper, scissors]
    return [(chance - lowest) / (1 - 3 * lowest) for chance in (rock, paper, scissors)]


class Geometry(SharingPolicy):
    """superant's geometry bot.

    It finds the longest earlier stretch of rounds that equals the latest ones, and learns the
    rotation from the move that followed it to the winning move. The less steady that rotation,
    the more random its play.

    Args:
        rate: The weight of the latest round in the learned rotation, from 0 to 1.
        limit: The most rounds that such a stretch may span.
    """

    def __init__(self, rate: Share = 0.01, limit: Count = 21) -> None:
        self.rate = rate
        self.limit = limit

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.work.match_up_to(self.limit, ("joint",))
        self._rotation = self._feature = 0j

    def decide(self) -> None:
        self.ready = np.array(_point_chances(self._advance(self.history.theirs)))

    def _advance(self, theirs: list[int]) -> complex:
        """Learn from the last of these moves, and return the next move as a point."""
        seen = _MOVE_POINTS[(theirs[-1] + 1) % 3] * self._feature.conjugate()
        self._rotation += self.rate * (seen - self._rotation)
        afters = self.history.matches["joint"].afters[: self.limit]
        # The original overlooks an occurrence that ends at round 0.
        if not afters or afters[-1] == 1:
            return 0j
        self._feature = _MOVE_POINTS[theirs[afters[-1]]]
        return self._feature * self._rotation


class AntiGeometry(Geometry):
    """robga's anti-geometry: runs geometry from the other seat, and beats its likeliest move.

    Args:
        rate: The learning rate of the `Geometry` that it expects to meet.
        limit: The most rounds that a history match of that bot may span.
    """

    def decide(self) -> None:
        chances = _point_chances(self._advance(self.history.mine) * _NINTH_TURN)
        highest = max(chances)
        if highest > 0.334:
            self.ready = self.rules.replies[chances.index(highest)]
        else:
            self.ready = np.array(chances)
