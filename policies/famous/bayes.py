"""The naive Bayes machine, of which two RPSContest bots are"""

from collections.abc import Sequence
from functools import cache
from typing import Annotated

import numpy as np

from policies.counting import stream_symbol
from policies.famous.sharing import OTHER_SEATS_STREAM, SharedWork, SharingPolicy
from policies.part import Part
from policies.ranges import Count, Range, StreamName
from policies.rules import Rules

# Where three counts are kept, one for each sign as their next move.
_Cells = tuple[int, ...]
_LEVEL_CELLS, _LEADER_CELLS = 51, 108


class BayesStream(Part):
    """One stream's evidence about their next move.

    The first level recalls the round that last followed the longest known context, trying
    lengths from `longest` down in steps of `step`. The second level recalls the round that
    last followed that context's latest followers, up to `depth` of them; 0 turns it off.
    Each level counts where their move stood relative to the recalled moves and, if
    `conditional`, which move came after them. `leaders` also counts which of the first
    level's six candidates tends to take the lead from which.

    Two slips of the originals can be kept. With `borrows_streak`, leaders are those that
    equal the longest streak of the machine's first stream. With `crossed`, the second level
    files its counts for my recalled move under theirs.
    """

    wanted_as = "a BayesStream"

    def __init__(
        self,
        stream: StreamName,
        longest: Count = 5,
        step: Count = 1,
        depth: Annotated[int, Range(0, 6)] = 5,
        conditional: bool = False,
        leaders: bool = True,
        borrows_streak: bool = False,
        crossed: bool = False,
    ) -> None:
        self.stream = stream
        self.longest = longest
        self.step = step
        self.depth = depth
        self.conditional = conditional
        self.leaders = leaders
        self.borrows_streak = borrows_streak
        self.crossed = crossed


class _Recall:
    """A stream's two levels of memory. Each recalls a joint round plus 1, or else 0.

    A sequence is kept as the decimal number whose digits are its symbols plus 1, so a
    remainder is a suffix, and suffixes of different lengths never collide.
    """

    def __init__(self, work: SharedWork, stream: str, longest: int, step: int, depth: int) -> None:
        self._digits = [stream_symbol(stream, *divmod(j, 3), 3) + 1 for j in range(9)]
        self._longest, self._step = longest, step
        self._rounds = self._suffix = 0
        self._context_sizes: list[int] = []
        self._followers: dict[int, int] = {}
        # This round's contexts, longest first, each with its latest followers or 0.
        self._open: list[tuple[int, int]] = []
        self._kept = 10 ** max(depth - 1, 0)
        self._depth_sizes = [10**length for length in range(depth, 0, -1)]
        # Digits by sequence. A dict is slower: it does not stay in the processor's cache.
        self._second = bytearray(10**depth)

    def advance(self, mine: int, theirs: int) -> None:
        """Record a round, and leave what the levels recall for the next in `first` and `second`."""
        joint = 3 * mine + theirs
        followers, second, sizes = self._followers, self._second, self._depth_sizes
        digit = joint + 1
        for context, latest in self._open:
            if latest:
                for size in sizes:
                    second[latest % size] = digit
            followers[context] = latest % self._kept * 10 + digit
        if self._rounds < self._longest:
            self._rounds += 1
            self._context_sizes = [10**length for length in range(self._rounds, 0, -self._step)]
        suffix = self._suffix = (self._suffix * 10 + self._digits[joint]) % self._context_sizes[0]
        self._open = contexts = []
        longest = 0
        for size in self._context_sizes:
            context = suffix % size
            latest = followers.get(context, 0)
            contexts.append((context, latest))
            longest = longest or latest
        self.first, self.second = longest % 10, 0
        for size in sizes:
            if digit := second[longest % size]:
                self.second = digit
                break


def _recalled_rounds(seat: int) -> list[tuple[int, ...]]:
    """My move and theirs, for each joint round as seat 0 numbers them."""
    return [divmod(joint, 3)[:: -1 if seat else 1] for joint in range(9)]


@cache
def _level_cells(first: int, seat: int, conditional: bool, crossed: bool) -> list[list[_Cells]]:
    """For each thing that a level may recall, the counts that relate their next move to it."""
    table: list[list[_Cells]] = [[]]
    for mine, theirs in _recalled_rounds(seat):
        # The first two go by their move's offset from a recalled one.
        origins = [(0, theirs), (1, mine)]
        if conditional:
            origins += [(2 + theirs, 0), (5 + (theirs if crossed else mine), 0)]
            origins += [(8 + 3 * mine + theirs, 0)]
        table.append([tuple(first + 3 * n + (x - o) % 3 for x in range(3)) for n, o in origins])
    return table


@cache
def _leader_cells(first: int, seat: int) -> list[list[list[_Cells]]]:
    """For each row of the counts of leaders and each recalled round, two cells for each move."""
    return [
        [[]]
        + [
            [
                tuple(row + (x - theirs) % 3 for x in range(3)),
                tuple(row + 3 + (x - mine) % 3 for x in range(3)),
            ]
            for mine, theirs in _recalled_rounds(seat)
        ]
        for row in range(first, first + _LEADER_CELLS, 6)
    ]


class _LeaderCounts:
    """Which slot takes the lead after which. Slots hold `t, t+1, t+2, m, m+1, m+2`.

    The counts begin at `first`, with a row for each result and previous leader.
    """

    def __init__(self, counts: list[float], first: int, seat: int) -> None:
        self.longest_streak = self._recalled = 0
        self._counts, self._first, self._cells = counts, first, _leader_cells(first, seat)
        self._hits = [
            [((move - theirs) % 3, (move - mine) % 3 + 3) for move in range(3)]
            for mine, theirs in _recalled_rounds(seat)
        ]
        self._streaks = [0] * 6
        self._leaders: Sequence[int] = ()
        self._rows = 0

    def advance(self, move: int, result: int, recalled: int, lead: int | None) -> list[_Cells]:
        """The counts that weigh their next move. `lead` makes a leader, if not the longest."""
        leaders: Sequence[int] = ()
        if self._recalled:
            a, b = self._hits[self._recalled - 1][move]
            first, second = self._streaks[a] + 1, self._streaks[b] + 1
            streaks = self._streaks = [0, 0, 0, 0, 0, 0]
            streaks[a], streaks[b] = first, second
            self.longest_streak = first if first > second else second
            if lead is None:
                leaders = (a, b) if first == second else (a,) if first > second else (b,)
            else:
                leaders = [slot for slot in range(6) if streaks[slot] == lead]
            for previous in self._leaders:
                for leader in leaders:
                    self._counts[self._first + 6 * (self._rows + previous) + leader] += 1.0
        self._leaders, self._recalled, self._rows = leaders, recalled, 6 * result
        cells: list[_Cells] = []
        for leader in leaders:
            cells += self._cells[6 * result + leader][recalled]
        return cells


class NaiveBayes(SharingPolicy):
    """Multiplies their move frequencies by each stream's evidence, and plays the best reply."""

    def __init__(self, streams: Annotated[Sequence[BayesStream], Range(1, 4)]) -> None:
        # The bound keeps the product of all the counts within the range of a float.
        self.streams = streams

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        size = 2 * _LEVEL_CELLS + _LEADER_CELLS
        self._counts = [1.0] * (3 + size * len(self.streams))
        self._counted: list[_Cells] = [(0, 1, 2)]
        self._evidence = []
        for number, each in enumerate(self.streams):
            stream = OTHER_SEATS_STREAM[each.stream] if self.seat else each.stream
            first = 3 + size * number
            second = first + _LEVEL_CELLS
            self._evidence.append(
                (
                    each,
                    self.work.machine(_Recall, stream, each.longest, each.step, each.depth),
                    _level_cells(first, self.seat, each.conditional, False),
                    _level_cells(second, self.seat, each.conditional, False),
                    _level_cells(second, self.seat, each.conditional, each.crossed),
                    _LeaderCounts(self._counts, second + _LEVEL_CELLS, self.seat),
                )
            )
        self._first_leaders = self._evidence[0][-1]

    def decide(self) -> None:
        counts, theirs = self._counts, self.history.theirs[-1]
        result = (self.history.mine[-1] - theirs) % 3
        for cells in self._counted:
            counts[cells[theirs]] += 1.0
        self._counted = counted = self._counted[:1]
        weighed = counted.copy()
        for stream, recall, first, second, second_counted, leaders in self._evidence:
            counted += first[recall.first] + second_counted[recall.second]
            weighed += first[recall.first] + second[recall.second]
            if stream.leaders:
                lead = self._first_leaders.longest_streak if stream.borrows_streak else None
                weighed += leaders.advance(theirs, result, recall.first, lead)
        rock = paper = scissors = 1.0
        for a, b, c in weighed:
            rock *= counts[a]
            paper *= counts[b]
            scissors *= counts[c]
        payoffs = [scissors - paper, rock - scissors, paper - rock]
        self.ready = self.rules.pure[payoffs.index(max(payoffs))]
