"""Iocaine Powder, the winner of the first RoShamBo programming competition."""

import numpy as np

from policies.famous.horizons import HorizonContest
from policies.famous.suffixes import StreamHistory, smallest_lag
from policies.rules import Rules
from policies.simple import Prepared

_IOCAINE_HORIZONS = (1000, 100, 10, 5, 2, 1)
# A bound on the cost of a round against an opponent that repeats itself.
_IOCAINE_LONGEST_MATCH = 32


class Iocaine(Prepared):
    """Dan Egnor's Iocaine Powder.

    It guesses from both players' frequencies and history matches over six horizons,
    second-guesses every guess, and then second-guesses its own choice among them.
    """

    three_signs_only = True

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._history = StreamHistory(_IOCAINE_LONGEST_MATCH)
        self._windows = [
            (moves, horizon, [0, 0, 0])
            for horizon in _IOCAINE_HORIZONS
            for moves in (self._history.theirs, self._history.mine)
        ]
        size = 2 + len(self._windows) * (1 + len(self._history.matches))
        self._contest = HorizonContest(size, _IOCAINE_HORIZONS, meta_shifts=(1, 2))

    def update(self, mine: int, theirs: int) -> None:
        self._history.append(mine, theirs)
        chance = int(3 * self.rng.random())
        guesses = [chance, 0, *self._commonest(), *self._followers(chance)]
        self.ready = self.rules.pure[self._contest.choose(theirs, bytes(guesses))]

    def _commonest(self) -> list[int]:
        """Each player's commonest move within each horizon."""
        rounds = len(self._history.mine)
        guesses = []
        for moves, horizon, counts in self._windows:
            counts[moves[-1]] += 1
            if rounds > horizon:
                counts[moves[-1 - horizon]] -= 1
            rock, paper, scissors = counts
            guesses.append(0 if paper <= rock >= scissors else 1 if paper >= scissors else 2)
        return guesses

    def _followers(self, otherwise: int) -> list[int]:
        """Each player's move after each stream's longest match within each horizon."""
        mine, theirs = self._history.mine, self._history.theirs
        guesses: list[int] = []
        for matches in self._history.matches.values():
            lags = matches.lags
            length = len(lags)
            lag = smallest_lag(lags[-1]) if lags else 0
            for horizon in _IOCAINE_HORIZONS:
                # Horizons shrink, and a shorter match is never further back.
                while lag > horizon:
                    length -= 1
                    lag = smallest_lag(lags[length - 1]) if length else 0
                guesses += (theirs[-lag], mine[-lag]) if lag else (otherwise, otherwise)
        return guesses
