"""Fixed sequences that look random: the digits of pi and e, and De Bruijn cycles."""

import itertools
import threading
from collections.abc import Iterator
from functools import cache
from typing import Annotated

import numpy as np

from policies.policy import Policy
from policies.ranges import Range
from policies.rules import Distribution, Rules


def _pi_spigot() -> Iterator[int]:
    """The digits of pi, by Jeremy Gibbons's spigot on Gosper's series."""
    q, r, t = 1, 180, 60
    for i in itertools.count(2):
        digit = (q * (27 * i - 12) + 5 * r) // (5 * t)
        yield digit
        u = 3 * (3 * i + 1) * (3 * i + 2)
        q, r, t = q * (10 * i * (2 * i - 1)), 10 * u * (q * (5 * i - 2) + r - digit * t), t * u


def _e_spigot() -> Iterator[int]:
    """The digits of e. What is left to print is `(q x + r) / t`, for an `x` from 1 to 2."""
    q, r, t = 1, 1, 1
    for k in itertools.count(2):
        while (digit := (q + r) // t) == (2 * q + r) // t:
            yield digit
            q, r = 10 * q, 10 * (r - digit * t)
        r, t = (q + r) * k, t * k


class _NonzeroDigits:
    """A spigot's digits without the zeros, each computed once, when first asked for."""

    def __init__(self, spigot: Iterator[int]) -> None:
        self._rest = filter(None, spigot)
        self._known = bytearray()
        self._lock = threading.Lock()

    def __getitem__(self, index: int) -> int:
        while index >= len(self._known):
            with self._lock:
                self._known.append(next(self._rest))
        return self._known[index]


_PI_DIGITS = _NonzeroDigits(_pi_spigot())
_E_DIGITS = _NonzeroDigits(_e_spigot())


@cache
def _de_bruijn_cycle(signs: int, order: int) -> bytes:
    """The Lyndon words whose length divides `order`, joined in alphabetical order."""
    cycle = bytearray()
    word = bytearray(1)
    while word:
        if order % len(word) == 0:
            cycle += word
        word = (word * order)[:order].rstrip(bytes([signs - 1]))
        if word:
            word[-1] += 1
    return bytes(cycle)


class FixedSequence(Policy):
    """The base of policies whose move depends on the round alone."""

    def move_at(self, index: int) -> int:
        """The move of that round, counted from 0."""
        raise NotImplementedError(f"{self.label()} needs a move_at method")

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._round = 0

    def predict(self) -> Distribution:
        return self.rules.pure[self.move_at(self._round)]

    def update(self, mine: int, theirs: int) -> None:
        self._round += 1


class Pi(FixedSequence):
    """Plays the decimal digits of pi, zeros left out, modulo the number of signs."""

    def move_at(self, index: int) -> int:
        return _PI_DIGITS[index] % self.rules.signs


class E(FixedSequence):
    """Plays the decimal digits of e, zeros left out, modulo the number of signs."""

    def move_at(self, index: int) -> int:
        return _E_DIGITS[index] % self.rules.signs


class DeBruijn(FixedSequence):
    """Cycles through a sequence that holds every run of `order` signs exactly once.

    Args:
        order: The length of those runs, at most 8. The cycle lasts `signs ** order` rounds.
    """

    def __init__(self, order: Annotated[int, Range(1, 8)] = 6) -> None:
        self.order = order

    def move_at(self, index: int) -> int:
        cycle = _de_bruijn_cycle(self.rules.signs, self.order)
        return cycle[index % len(cycle)]
