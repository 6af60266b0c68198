"""Forecasters that count: Markov chains, PPM and context trees."""

import math
import random
from collections.abc import Sequence

from arena.league.past import Past, Reader

UNIFORM = (1 / 3, 1 / 3, 1 / 3)


class MoveModel(Reader):
    """Learns from the last round, and gives the chance of each move of theirs in the next."""

    def forecast(self) -> Sequence[float]:
        raise NotImplementedError


def normalised(weights: Sequence[float]) -> Sequence[float]:
    """Three weights as chances; uniform if all are 0."""
    rock, paper, scissors = weights
    total = rock + paper + scissors
    return (rock / total, paper / total, scissors / total) if total else UNIFORM


class ContextCounts(MoveModel):
    """Counts their moves after the suffixes of a stream, at each of the rising `orders`.

    A context's counts fade by `decay` when it recurs. With an `anchor` stream, moves are
    counted as steps from its last symbol, so that rotated patterns share their counts.
    """

    def __init__(
        self, stream: str, orders: Sequence[int], decay: float = 1.0, anchor: str | None = None
    ) -> None:
        self.stream = stream
        self.orders = orders
        self.decay = decay
        self.anchor = anchor

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._contexts: dict[bytes, list[float]] = {}
        self.active: list[list[float]] = []
        self._origin = 0

    def forecast(self) -> Sequence[float]:
        self.learn((self.past.theirs[-1] - self._origin) % 3)
        recent = bytes(self.past.streams[self.stream][-self.orders[-1] - 1 :])
        size = len(recent)
        self.active = [
            self._contexts.setdefault(recent[size - order :], [0.0, 0.0, 0.0, 0.0])
            for order in self.orders
            if order <= size
        ]
        chances = self.combine()
        if self.anchor is None:
            return chances
        origin = self._origin = self.past.streams[self.anchor][-1]
        return chances[-origin], chances[1 - origin], chances[2 - origin]

    def learn(self, move: int) -> None:
        """Count a move in the `active` contexts, whose fourth entry is a subclass's to use."""
        decay = self.decay
        for counts in self.active:
            counts[0] *= decay
            counts[1] *= decay
            counts[2] *= decay
            counts[move] += 1

    def combine(self) -> Sequence[float]:
        """One forecast from the `active` contexts, shortest first."""
        raise NotImplementedError


class Markov(ContextCounts):
    """Goes by the longest context that has been seen before."""

    def combine(self) -> Sequence[float]:
        for counts in reversed(self.active):
            if any(counts):
                return normalised(counts[:3])
        return UNIFORM


class MarkovMixture(ContextCounts):
    """Adds up the contexts' frequencies, a longer context weighing more."""

    def combine(self) -> Sequence[float]:
        rock = paper = scissors = 0.0
        for rank, (r, p, s, _) in enumerate(self.active, 1):
            weight = rank / (r + p + s + 1)
            rock, paper, scissors = rock + weight * r, paper + weight * p, scissors + weight * s
        return normalised((rock, paper, scissors))


class PartialMatch(ContextCounts):
    """Prediction by partial matching: a context escapes to the next shorter one (method C)."""

    def combine(self) -> Sequence[float]:
        rock, paper, scissors = UNIFORM
        for r, p, s, _ in self.active:
            if escape := (r > 0) + (p > 0) + (s > 0):
                total = r + p + s + escape
                rock = (r + escape * rock) / total
                paper = (p + escape * paper) / total
                scissors = (s + escape * scissors) / total
        return rock, paper, scissors


class ContextTree(ContextCounts):
    """Context-tree weighting: each node mixes its own estimate with its child's.

    A node's fourth entry is the log odds that its own is the better one.
    """

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._estimates: list[tuple[list[float], Sequence[float], Sequence[float]]] = []

    def learn(self, move: int) -> None:
        for node, own, deeper in self._estimates:
            odds = self.decay * node[3] + math.log(own[move] / deeper[move])
            node[3] = max(-8.0, min(odds, 8.0))
        super().learn(move)

    def combine(self) -> Sequence[float]:
        self._estimates = []
        deeper = UNIFORM
        for node in reversed(self.active):
            r, p, s, odds = node
            if not (total := r + p + s):
                continue
            total += 1.5
            own = (r + 0.5) / total, (p + 0.5) / total, (s + 0.5) / total
            self._estimates.append((node, own, deeper))
            doubt = 1 / (1 + math.exp(odds))
            deeper = (
                own[0] + doubt * (deeper[0] - own[0]),
                own[1] + doubt * (deeper[1] - own[1]),
                own[2] + doubt * (deeper[2] - own[2]),
            )
        return deeper


class Product(MoveModel):
    """Naive Bayes over forecasters: multiplies their chances, each raised by `smoothing`."""

    def __init__(self, forecasters: Sequence[MoveModel], smoothing: float = 0.1) -> None:
        self.forecasters = forecasters
        self.smoothing = smoothing

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._running = [forecaster.started(past, dice) for forecaster in self.forecasters]

    def forecast(self) -> Sequence[float]:
        rock = paper = scissors = 1.0
        for forecaster in self._running:
            r, p, s = forecaster.forecast()
            rock *= r + self.smoothing
            paper *= p + self.smoothing
            scissors *= s + self.smoothing
        return normalised((rock, paper, scissors))
