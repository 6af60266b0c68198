"""Iocaine Powder, the winner of the first RoShamBo programming competition."""

from operator import add, itemgetter

import numpy as np

from policies.famous.horizons import POINTS_AGAINST, HorizonScores, with_shifts
from policies.famous.sharing import SharedWork, SharingPolicy
from policies.rules import Distribution, Rules

_IOCAINE_HORIZONS = (1000, 100, 10, 5, 2, 1)
# A bound on the cost of a round against an opponent that repeats itself.
_IOCAINE_LONGEST_MATCH = 32
# What stands for the round's random move among the guesses.
_IOCAINE_CHANCE = 3
_IOCAINE_DRAWS = [bytes.maketrans(bytes([_IOCAINE_CHANCE]), bytes([move])) for move in range(3)]


class _IocaineGuesses:
    """Each seat's `guesses`: two that are random and fixed, then pairs of their move and mine."""

    def __init__(self, work: SharedWork) -> None:
        work.match_up_to(_IOCAINE_LONGEST_MATCH)
        self._history = work.histories[0]
        self._windows = [
            (moves, horizon, [0, 0, 0])
            for horizon in _IOCAINE_HORIZONS
            for moves in (self._history.theirs, self._history.mine)
        ]
        # The other seat swaps each pair, and the matches of their stream with those of mine.
        places = 2 + np.arange(8 * len(_IOCAINE_HORIZONS)).reshape(4, -1, 2)[[0, 1, 3, 2], :, ::-1]
        self._mirrored = itemgetter(0, 1, *places.ravel().tolist())
        self.size = 2 + places.size

    def advance(self, mine: int, theirs: int) -> None:
        guesses = [_IOCAINE_CHANCE, 0, *self._commonest(), *self._followers()]
        self.guesses = bytes(guesses), bytes(self._mirrored(guesses))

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

    def _followers(self) -> list[int]:
        """Each player's move after each stream's longest match within each horizon."""
        mine, theirs = self._history.mine, self._history.theirs
        rounds, unmatched = len(mine), (_IOCAINE_CHANCE, _IOCAINE_CHANCE)
        guesses: list[int] = []
        for matches in self._history.matches.values():
            afters = matches.afters[:_IOCAINE_LONGEST_MATCH]
            for horizon in _IOCAINE_HORIZONS:
                # Horizons shrink, and a shorter match is never further back.
                while afters and rounds - afters[-1] > horizon:
                    afters.pop()
                guesses += (theirs[afters[-1]], mine[afters[-1]]) if afters else unmatched
        return guesses


class Iocaine(SharingPolicy):
    """Dan Egnor's Iocaine Powder.

    It guesses from both players' frequencies and history matches over six horizons,
    second-guesses every guess, and then second-guesses its own choice among them.
    """

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._shared = self.work.machine(_IocaineGuesses)
        self._scores = self.work.machine(HorizonScores, self._shared.size, _IOCAINE_HORIZONS)
        self._slot = self._scores.add_slot(self.seat)
        self._earned = [0] * 3 * len(_IOCAINE_HORIZONS)
        self._choices = b""

    def decide(self) -> None:
        if self._choices:
            points = self._choices.translate(POINTS_AGAINST[self.history.theirs[-1]])
            self._earned = [*map(add, self._earned, points)]
        chance = _IOCAINE_DRAWS[int(3 * self.rng.random())]
        guesses = self._shared.guesses[self.seat].translate(chance)
        self._choices = with_shifts(self._scores.choose(self._slot, guesses))
        self._best = self._earned.index(max(self._earned))
        self.ready = self.rules.pure[self._choices[self._best]]

    def predict_before_draws(self) -> Distribution:
        if not self.rounds:
            return self.ready
        place = self._scores.best[self._slot][self._best % len(_IOCAINE_HORIZONS)]
        drawn = self._shared.guesses[self.seat][place % self._shared.size] == _IOCAINE_CHANCE
        return self.rules.equilibrium if drawn else self.ready
