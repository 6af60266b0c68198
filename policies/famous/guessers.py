"""The history-matching machine's ways to guess the opponent's next move."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np

from policies.famous.suffixes import MATCHED_STREAMS, StreamHistory
from policies.part import Part
from policies.ranges import NOT_EMPTY, Count, OneOf, StreamName

_LOSER_OF = ((0, 0, 2), (0, 1, 1), (2, 1, 2))
# By joint round: the guesses that it gives, which are their move and mine plus 1.
_ROUND_GUESSES = [bytes([joint % 3, (joint // 3 + 1) % 3]) for joint in range(9)]


class Guesser(Part):
    """Makes `width` guesses a round, from suffixes of at most `reach` rounds. Holds no state."""

    wanted_as = "a guesser, such as Matches()"
    width = 2
    reach = 1

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> bytes:
        """The guesses after at least one round. `old` holds those of the round before."""
        raise NotImplementedError

    def drawn_from(self, history: StreamHistory, place: int) -> Sequence[int]:
        """The equally likely moves that one of its guesses was drawn from, if it knows them."""
        return ()


class Matches(Guesser):
    """For each limit, and within it each stream: what followed the longest earlier match.

    The round after the latest occurrence gives two guesses: their move, and mine plus 1.
    Without a match, `missing` says whether to "keep" the old guesses, read the "last"
    round, or guess at "random".
    """

    def __init__(
        self,
        limits: Annotated[Sequence[Count], NOT_EMPTY] = (20,),
        streams: Annotated[Sequence[StreamName], NOT_EMPTY] = MATCHED_STREAMS,
        missing: Annotated[str, OneOf(["keep", "last", "random"])] = "random",
    ) -> None:
        self.searches = [(limit, stream) for limit in limits for stream in streams]
        self.missing = missing
        self.width = 2 * len(self.searches)
        self.reach = max(limits)

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> bytes:
        joint, matches, guesses = history.joint, history.matches, b""
        for limit, stream in self.searches:
            if afters := matches[stream].afters:
                guesses += _ROUND_GUESSES[joint[afters[limit - 1 if limit < len(afters) else -1]]]
            elif self.missing == "last":
                guesses += _ROUND_GUESSES[joint[-1]]
            elif self.missing == "keep":
                guesses += old[len(guesses) : len(guesses) + 2]
            else:
                guesses += bytes(divmod(int(9 * rng.random()), 3))
        return guesses


class DoubleMatches(Matches):
    """As `Matches`, from the latest two occurrences. Of two differing guesses, the loser stays."""

    def __init__(
        self,
        limits: Annotated[Sequence[Count], NOT_EMPTY] = (20,),
        streams: Annotated[Sequence[StreamName], NOT_EMPTY] = MATCHED_STREAMS,
    ) -> None:
        super().__init__(limits, streams)

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> bytes:
        mine, theirs = history.mine, history.theirs
        guesses: list[int] = []
        for limit, stream in self.searches:
            ends = history.matches[stream].ends[:limit]
            latest = previous = 0
            if ends:
                latest = ends[-1].bit_length()
                previous = (ends[-1] ^ 1 << latest - 1).bit_length() or len(ends) - 1
            guesses += (
                _LOSER_OF[theirs[latest]][theirs[previous]],
                (_LOSER_OF[mine[latest]][mine[previous]] + 1) % 3,
            )
        return bytes(guesses)


class GappedMatch(Guesser):
    """A match of the joint stream, `limit` rounds long, in which the last round may differ.

    With a stream as `length_from`, it is no longer than that stream's own match.
    `reverse` swaps the two guesses.
    """

    def __init__(
        self, limit: Count = 8, length_from: StreamName | None = None, reverse: bool = False
    ) -> None:
        self.reach = limit
        self.length_from = length_from
        self.reverse = reverse

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> bytes:
        length = self.reach
        if self.length_from:
            length = min(length, len(history.matches[self.length_from].afters))
        if length:
            # Leaving out the last round gives the match of one round ago, at the same lag.
            afters = history.matches["joint"].previous_afters[: length - 1]
            after = afters[-1] + 1 if afters else -1
        else:
            after = -min(2, len(history.mine))
        guesses = _ROUND_GUESSES[history.joint[after]]
        return guesses[::-1] if self.reverse else guesses


class CountProduct(Guesser):
    """Twice, the `x` with the most (rounds of my `x` against my last move) * (their `x`s + 1)."""

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> bytes:
        last = history.mine[-1]
        rock, paper, scissors = history.joint_counts[last::3]
        counts = history.their_counts
        products = [rock * (counts[0] + 1), paper * (counts[1] + 1), scissors * (counts[2] + 1)]
        return bytes([products.index(max(products))] * 2)


class WindowVotes(Guesser):
    """For each window, shortest first: a vote of the rounds that followed one like the last.

    Such a round casts 3 votes for their move if they won it, 1 for their move if it was drawn,
    and 1 for my move plus 1 if I won it. `swapped` exchanges the seats, both in the round that
    is looked for and in the votes.
    """

    def __init__(
        self, windows: Annotated[Sequence[Count], NOT_EMPTY] = (10, 20, 60), swapped: bool = False
    ) -> None:
        self.windows = sorted(windows)
        self.width = len(windows)
        rounds = [divmod(joint, 3) for joint in range(9)]
        self._sought = [3 * b + a if swapped else 3 * a + b for a, b in rounds]
        self._ballots = [self._ballot(a, b) if swapped else self._ballot(b, a) for a, b in rounds]

    @staticmethod
    def _ballot(voter: int, other: int) -> tuple[int, int]:
        return ((voter, 1), (voter, 3), ((other + 1) % 3, 1))[(voter - other) % 3]

    def guess(self, history: StreamHistory, old: bytes, rng: np.random.Generator) -> bytes:
        return bytes(
            [
                leaders[int(len(leaders) * rng.random())] if len(leaders) > 1 else leaders[0]
                for leaders in self._leaders(history.joint)
            ]
        )

    def drawn_from(self, history: StreamHistory, place: int) -> Sequence[int]:
        return self._leaders(history.joint)[place]

    def _leaders(self, joint: bytearray) -> list[tuple[int, ...]]:
        """For each window, the signs that led at some point of its count, as in the originals."""
        sought, votes = self._sought[joint[-1]], [0, 0, 0]
        leaders: list[tuple[int, ...]] = []
        found = joint.rfind(sought, 1, -1)
        for window in self.windows:
            edge = len(joint) - window
            while found > edge and found > 0:
                sign, weight = self._ballots[joint[found + 1]]
                votes[sign] += weight
                found = joint.rfind(sought, 1, found)
            rock, paper, scissors = votes
            if rock > paper:
                leaders.append((1, 0, 2) if scissors > rock else (1, 0))
            else:
                leaders.append((1, 2) if scissors > paper else (1,) if paper else (1, 0, 2))
        return leaders
