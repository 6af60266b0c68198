"""Guessers: the base predictors of a meta-predictor."""

import random
from collections.abc import Sequence

from arena.league.forecasters import UNIFORM, MoveModel
from arena.league.past import Past, Reader


class PastGuesser(Reader):
    """Gives the same number of guesses of their next move after every round.

    If it sampled them, `drawn_from` has the chances behind each.
    """

    drawn_from: Sequence[Sequence[float]] = ()

    def guess(self) -> list[int]:
        raise NotImplementedError


class Followers(PastGuesser):
    """The rfind predictor: what followed the longest suffix seen before, under each limit.

    It goes by the `latest` or the `first` occurrence, or by a `vote` of the latest five.
    If `mirrored`, it also guesses that they will beat the move of mine that followed.
    """

    def __init__(
        self, stream: str, limits: Sequence[int], occurrence: str = "latest", mirrored: bool = True
    ) -> None:
        self.stream = stream
        self.limits = limits
        self.occurrence = occurrence
        self.mirrored = mirrored

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        self._symbols = past.streams[self.stream]
        self._longest = max(self.limits)
        self._length = 0

    def guess(self) -> list[int]:
        symbols = self._symbols
        length = min(self._length + 1, self._longest)
        while length and symbols.rfind(symbols[-length:], 0, -1) < 0:
            length -= 1
        self._length = length
        guesses = []
        for limit in self.limits:
            if length:
                theirs, mine = self._followers(symbols[-min(length, limit) :])
            else:
                theirs, mine = divmod(self.dice.randrange(9), 3)
            guesses += [theirs, (mine + 1) % 3] if self.mirrored else [theirs]
        return guesses

    def _followers(self, suffix: bytearray) -> tuple[int, int]:
        symbols, mine, theirs = self._symbols, self.past.mine, self.past.theirs
        if self.occurrence != "vote":
            find = symbols.find if self.occurrence == "first" else symbols.rfind
            after = find(suffix, 0, -1) + len(suffix)
            return theirs[after], mine[after]
        their_votes, my_votes, after = [0, 0, 0], [0, 0, 0], len(symbols)
        for weight in (14, 13, 12, 11, 10):
            if (found := symbols.rfind(suffix, 0, after - 1)) < 0:
                break
            after = found + len(suffix)
            their_votes[theirs[after]] += weight
            my_votes[mine[after]] += weight
        return their_votes.index(max(their_votes)), my_votes.index(max(my_votes))


class Recent(PastGuesser):
    """Each player's move so many rounds ago."""

    def __init__(self, lags: Sequence[int]) -> None:
        self.lags = lags

    def guess(self) -> list[int]:
        players = self.past.theirs, self.past.mine
        return [moves[-min(lag, len(moves))] for lag in self.lags for moves in players]


class RandomGuess(PastGuesser):
    """A random move, which takes over when every other guess is being exploited."""

    drawn_from = (UNIFORM,)

    def guess(self) -> list[int]:
        return [self.dice.randrange(3)]


class LikeliestGuess(PastGuesser):
    """A forecaster's likeliest move. If `mirrored`, also their reply if they run it on me."""

    def __init__(self, forecaster: MoveModel, mirrored: bool = True) -> None:
        self.forecaster = forecaster
        self.mirrored = mirrored

    def start(self, past: Past, dice: random.Random) -> None:
        super().start(past, dice)
        seats = (past, past.mirror) if self.mirrored else (past,)
        self._running = [self.forecaster.started(seat, dice) for seat in seats]

    def guess(self) -> list[int]:
        guesses = []
        for shift, forecaster in enumerate(self._running):
            chances = forecaster.forecast()
            best = max(chances)
            move = self.dice.randrange(3) if best == min(chances) else chances.index(best)
            guesses.append((move + shift) % 3)
        return guesses
