"""The history-matching machine's ways to guess the opponent's next move."""

from collections.abc import Sequence

import numpy as np

from policies.famous.suffixes import MATCHED_STREAMS, StreamHistory, smallest_lag
from policies.part import Part
from policies.settings import require_setting, require_stream, require_whole

_LOSER_OF = ((0, 0, 2), (0, 1, 1), (2, 1, 2))


class Guesser(Part):
    """Makes `width` guesses a round, from suffixes of at most `reach` rounds. Holds no state."""

    width = 2
    reach = 1

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> list[int]:
        """The guesses after at least one round. `old` holds those of the round before."""
        raise NotImplementedError


class Matches(Guesser):
    """For each limit, and within it each stream: what followed the longest earlier match.

    The round after the latest occurrence gives two guesses: their move, and mine plus 1.
    Without a match, `missing` says whether to "keep" the old guesses, read the "last"
    round, or guess at "random".
    """

    def __init__(
        self,
        limits: Sequence[int] = (20,),
        streams: Sequence[str] = MATCHED_STREAMS,
        missing: str = "random",
    ) -> None:
        require_setting(len(limits) * len(streams) > 0, self, "give at least one limit and stream")
        require_setting(
            missing in ("keep", "last", "random"), self, "set missing to keep, last or random"
        )
        self.searches = [
            (require_whole("limit", limit), require_stream(stream))
            for limit in limits
            for stream in streams
        ]
        self.missing = missing
        self.width = 2 * len(self.searches)
        self.reach = max(limits)

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> list[int]:
        mine, theirs, matches = history.mine, history.theirs, history.matches
        guesses: list[int] = []
        for limit, stream in self.searches:
            lags = matches[stream].lags
            if lags:
                after = -smallest_lag(lags[limit - 1] if limit < len(lags) else lags[-1])
                guesses += theirs[after], (mine[after] + 1) % 3
            elif self.missing == "last":
                guesses += theirs[-1], (mine[-1] + 1) % 3
            elif self.missing == "keep":
                guesses += old[len(guesses) : len(guesses) + 2]
            else:
                guesses += divmod(int(9 * rng.random()), 3)
        return guesses


class DoubleMatches(Matches):
    """As `Matches`, from the latest two occurrences. Of two differing guesses, the loser stays."""

    def __init__(
        self, limits: Sequence[int] = (20,), streams: Sequence[str] = MATCHED_STREAMS
    ) -> None:
        super().__init__(limits, streams)

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> list[int]:
        mine, theirs = history.mine, history.theirs
        guesses: list[int] = []
        for limit, stream in self.searches:
            lags = history.matches[stream].lags
            latest = previous = 0
            if lags:
                length = min(limit, len(lags))
                found = lags[length - 1]
                latest = -smallest_lag(found)
                previous = -smallest_lag(found & (found - 1)) or length - 1
            guesses += (
                _LOSER_OF[theirs[latest]][theirs[previous]],
                (_LOSER_OF[mine[latest]][mine[previous]] + 1) % 3,
            )
        return guesses


class GappedMatch(Guesser):
    """A match of the joint stream, `limit` rounds long, in which the last round may differ.

    With a stream as `length_from`, it is no longer than that stream's own match.
    `reverse` swaps the two guesses.
    """

    def __init__(
        self, limit: int = 8, length_from: str | None = None, reverse: bool = False
    ) -> None:
        self.reach = require_whole("limit", limit)
        self.length_from = None if length_from is None else require_stream(length_from)
        self.reverse = reverse

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> list[int]:
        length = self.reach
        if self.length_from:
            length = min(length, len(history.matches[self.length_from].lags))
        if length:
            # Leaving out the last round gives the match of one round ago, at the same lag.
            lags = history.matches["joint"].previous_lags[: length - 1]
            after = -smallest_lag(lags[-1]) if lags else -1
        else:
            after = -min(2, len(history.mine))
        direct, mirrored = history.theirs[after], (history.mine[after] + 1) % 3
        return [mirrored, direct] if self.reverse else [direct, mirrored]


class CountProduct(Guesser):
    """Twice, the `x` with the most (rounds of my `x` against my last move) * (their `x`s + 1)."""

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> list[int]:
        last = history.mine[-1]
        rock, paper, scissors = history.joint_counts[last::3]
        counts = history.their_counts
        products = [rock * (counts[0] + 1), paper * (counts[1] + 1), scissors * (counts[2] + 1)]
        return [products.index(max(products))] * 2


class WindowVotes(Guesser):
    """For each window, shortest first: a vote of the rounds that followed one like the last.

    Such a round casts 3 votes for their move if they won it, 1 for their move if it was drawn,
    and 1 for my move plus 1 if I won it. `swapped` exchanges the seats, both in the round that
    is looked for and in the votes.
    """

    def __init__(self, windows: Sequence[int] = (10, 20, 60), swapped: bool = False) -> None:
        require_setting(len(windows) > 0, self, "give at least one window")
        self.windows = sorted(require_whole("window", window) for window in windows)
        self.width = len(windows)
        rounds = [divmod(joint, 3) for joint in range(9)]
        self._sought = [3 * b + a if swapped else 3 * a + b for a, b in rounds]
        self._ballots = [self._ballot(a, b) if swapped else self._ballot(b, a) for a, b in rounds]

    @staticmethod
    def _ballot(voter: int, other: int) -> tuple[int, int]:
        return ((voter, 1), (voter, 3), ((other + 1) % 3, 1))[(voter - other) % 3]

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> list[int]:
        joint = history.joint
        rounds = len(joint)
        sought = self._sought[joint[-1]]
        votes = [0, 0, 0]
        guesses = []
        found = joint.rfind(sought, 1, -1)
        for window in self.windows:
            while found > 0 and found > rounds - window:
                sign, weight = self._ballots[joint[found + 1]]
                votes[sign] += weight
                found = joint.rfind(sought, 1, found)
            rock, paper, scissors = votes
            # The originals draw among all the signs that led at some point of their count.
            if rock > paper:
                leaders: tuple[int, ...] = (1, 0, 2) if scissors > rock else (1, 0)
            elif scissors > paper:
                leaders = (1, 2)
            elif paper:
                guesses.append(1)
                continue
            else:
                leaders = (1, 0, 2)
            guesses.append(leaders[int(len(leaders) * rng.random())])
        return guesses
