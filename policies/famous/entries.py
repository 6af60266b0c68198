"""Six more RPSContest designs, which Kaggle's 22nd place holds among its members.

They are here to be forecast, so the random moves that the originals mix in are left out.
"""

import cmath

import numpy as np

from policies.famous.contest import direct_and_own
from policies.famous.guessers import Matches
from policies.famous.matching import HistoryMatcher
from policies.famous.sharing import SharingPolicy
from policies.famous.tables import ScoreTable
from policies.rules import Rules

NO_GUESS = 3
_TURNS = [cmath.exp(2j * cmath.pi * move / 3) for move in range(3)]


class ShortMetaFix(HistoryMatcher):
    """meta_fix's tables over single matches of up to ten rounds."""

    def __init__(self) -> None:
        super().__init__(
            guessers=[Matches([10], ["theirs", "mine", "joint"], missing="last")],
            shifts=(1, 2),
            tables=direct_and_own(
                ScoreTable(0.8, hit=1.309, tie=-0.313), ScoreTable(0.8), ScoreTable(0.5)
            ),
            meta=ScoreTable(0.867),
            unsure_below=1,
        )


class BestGuess(SharingPolicy):
    """The base of bots that answer the best of their guesses, each in its three shifts."""

    reach = 1
    decay = 0.9
    gains = (1.0, 0.0, -1.0)  # For a move equal to the guess, to the guess plus 1, and plus 2.
    least = -np.inf  # It plays at random unless a guess has more credit than this.

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.work.match_up_to(self.reach)
        move, guess, shift = np.indices((3, NO_GUESS + 1, 3))
        self._gains = list(np.take(self.gains, move - guess - shift, mode="wrap") * (guess < 3))
        self._guesses: list[int] = []

    def guesses(self) -> list[int]:
        """As many guesses in every round, each a move or `NO_GUESS`."""
        raise NotImplementedError

    def decide(self) -> None:
        old, self._guesses = self._guesses, self.guesses()
        if not old:
            self._credit = np.zeros((len(self._guesses), 3))
            return
        self._credit *= self.decay
        self._credit += self._gains[self.history.theirs[-1]].take(old, axis=0)
        offered = self._credit
        if NO_GUESS in self._guesses:
            offered = np.where(np.array(self._guesses)[:, None] < NO_GUESS, offered, -np.inf)
        place, shift = divmod(best := int(offered.argmax()), 3)
        is_sure = offered.item(best) > self.least
        answer = self.rules.replies[(self._guesses[place] + shift) % 3]
        self.ready = answer if is_sure else self.rules.equilibrium


class FourLimits(BestGuess):
    """Guesses a fixed move, and each player's move after matches of four lengths."""

    reach = 25
    decay = 0.801

    def guesses(self) -> list[int]:
        history, guesses = self.history, [0]
        for matches in history.matches.values():
            afters = matches.afters or [-1]
            for after in afters[:4][-1], afters[:10][-1], afters[-1]:
                guesses += history.theirs[after], history.mine[after]
        return guesses


class EveryLength(BestGuess):
    """Guesses their move after a match of every length, and counts only its hits."""

    reach = 13
    decay = 0.72
    gains = (1.0, 0.0, 0.0)

    def guesses(self) -> list[int]:
        theirs, guesses = self.history.theirs, []
        for stream in ("mine", "theirs", "joint"):
            found = [theirs[after] for after in self.history.matches[stream].afters[: self.reach]]
            guesses += found + [NO_GUESS] * (self.reach - len(found))
        return guesses


class HistoryTree(BestGuess):
    """Guesses each player's commonest move after the last one, two and three rounds."""

    gains = (1.0, -0.34, -1.0)
    least = 2.7

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._followers: dict[bytes, list[float]] = {}

    def guesses(self) -> list[int]:
        joint, guesses = bytes(self.history.joint[-4:]), []
        commonest = [NO_GUESS, NO_GUESS]
        for depth in (1, 2, 3):
            if len(joint) > depth:
                counts = self._followers.setdefault(joint[-depth - 1 : -1], [0.0] * 9)
                counts[joint[-1]] = 0.975 * counts[joint[-1]] + 1
            if seen := self._followers.get(joint[-depth:]):
                a, b, c, d, e, f, g, h, i = seen
                totals = (a + d + g, b + e + h, c + f + i), (a + b + c, d + e + f, g + h + i)
                # Of equal counts, the original takes paper first, then scissors.
                commonest = [max((1, 2, 0), key=total.__getitem__) for total in totals]
            guesses += commonest
        return guesses


class MatchCounts(SharingPolicy):
    """Answers their commonest move at the times when a history match foretold this round."""

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.work.match_up_to(5)
        self._counts = [[0, 0, 0] for _ in range(10)]
        self._foretold = 9

    def decide(self) -> None:
        self._counts[self._foretold][self.history.theirs[-1]] += 1
        if afters := self.history.matches["joint"].afters:
            self._foretold = self.history.joint[afters[:5][-1]]
        counts = self._counts[self._foretold]
        self.ready = self.rules.replies[counts.index(max(counts))]


class MatchVote(SharingPolicy):
    """Lets matches and last moves vote, by their hits on each player, and plays the best shift."""

    decay = 0.914

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.work.match_up_to(6)
        # A complex number holds the hits of a guess's three shifts.
        self._hits = [[0j] * 9, [0j] * 9]
        self._guesses = [0j] * 9
        self._plays, self._credit = [0] * 6, [0.0] * 6

    def decide(self) -> None:
        history, decay = self.history, self.decay
        mine, theirs = history.mine[-1], history.theirs[-1]
        guesses = [0, mine, theirs]
        for matches in history.matches.values():
            after = matches.afters[:6][-1] if matches.afters else -1
            guesses += history.mine[after], history.theirs[after]
        old, self._guesses = self._guesses, [_TURNS[guess] for guess in guesses]
        self._credit = [
            decay * credit + (0, 1, -1)[play - theirs]
            for credit, play in zip(self._credit, self._plays, strict=True)
        ]
        self._plays = []
        for hits, move in zip(self._hits, (_TURNS[theirs], _TURNS[mine]), strict=True):
            hits[:] = [decay * h + move * g.conjugate() for h, g in zip(hits, old, strict=True)]
            vote = sum(map(complex.__mul__, hits, self._guesses))
            reply = round(cmath.phase(vote * 1j) * 1.5 / cmath.pi)
            self._plays += reply % 3, (reply + 1) % 3, (reply + 2) % 3
        self.ready = self.rules.pure[self._plays[self._credit.index(max(self._credit))]]


MORE_ENTRIES = (ShortMetaFix, FourLimits, EveryLength, HistoryTree, MatchCounts, MatchVote)
