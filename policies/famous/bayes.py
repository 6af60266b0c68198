"""The naive Bayes machine, of which two RPSContest bots are settings."""

from collections.abc import Sequence

import numpy as np

from policies.counting import stream_symbol
from policies.part import Part
from policies.rules import Rules
from policies.settings import require_setting, require_stream, require_whole
from policies.simple import Prepared

_Weights = tuple[float, float, float]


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

    def __init__(
        self,
        stream: str,
        longest: int = 5,
        step: int = 1,
        depth: int = 5,
        conditional: bool = False,
        leaders: bool = True,
        borrows_streak: bool = False,
        crossed: bool = False,
    ) -> None:
        self.stream = require_stream(stream)
        self.longest = require_whole("longest", longest)
        self.step = require_whole("step", step)
        self.depth = require_whole("depth", depth, least=0)
        require_setting(depth <= 6, self, "give a depth of at most 6")
        self.conditional = conditional
        self.leaders = leaders
        self.borrows_streak = borrows_streak
        self.crossed = crossed


class _Recall:
    """A stream's two levels of memory. Each recalls a joint round, or -1.

    A sequence is kept as the decimal number whose digits are its symbols plus 1, so a
    remainder is a suffix, and suffixes of different lengths never collide.
    """

    def __init__(self, settings: BayesStream) -> None:
        self._digits = [stream_symbol(settings.stream, *divmod(j, 3), 3) + 1 for j in range(9)]
        self._longest, self._step = settings.longest, settings.step
        self._rounds = self._suffix = 0
        self._context_sizes: list[int] = []
        self._followers: dict[int, int] = {}
        # This round's contexts, longest first, each with its latest followers or 0.
        self._open: list[tuple[int, int]] = []
        self._kept = 10 ** max(settings.depth - 1, 0)
        self._depth_sizes = [10**length for length in range(settings.depth, 0, -1)]
        # Digits by sequence. A dict is slower: it does not stay in the processor's cache.
        self._second = bytearray(10**settings.depth)

    def advance(self, joint: int) -> tuple[int, int]:
        """Record a round, and return what each level recalls for the next."""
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
        for size in sizes:
            if digit := second[longest % size]:
                return longest % 10 - 1, digit - 1
        return longest % 10 - 1, -1


class _LevelCounts:
    """How their move has related to the round that one level recalled."""

    def __init__(self, conditional: bool, crossed: bool) -> None:
        self._conditional, self._crossed = conditional, crossed
        self._recalled = -1
        self._from_theirs, self._from_mine = [1.0] * 3, [1.0] * 3
        self._after_theirs, self._after_mine, self._after_both = (
            [[1.0] * 3 for _ in range(size)] for size in (3, 3, 9)
        )

    def advance(self, move: int, recalled: int) -> _Weights:
        """Count their move, and weigh the next one given the newly recalled round."""
        from_theirs, from_mine = self._from_theirs, self._from_mine
        # Negative indices wrap around, which is the subtraction mod 3.
        if self._recalled >= 0:
            mine, theirs = divmod(self._recalled, 3)
            from_theirs[move - theirs] += 1.0
            from_mine[move - mine] += 1.0
            if self._conditional:
                self._after_theirs[theirs][move] += 1.0
                self._after_mine[theirs if self._crossed else mine][move] += 1.0
                self._after_both[self._recalled][move] += 1.0
        self._recalled = recalled
        if recalled < 0:
            return 1.0, 1.0, 1.0
        mine, theirs = divmod(recalled, 3)
        rock = from_theirs[-theirs] * from_mine[-mine]
        paper = from_theirs[1 - theirs] * from_mine[1 - mine]
        scissors = from_theirs[2 - theirs] * from_mine[2 - mine]
        if self._conditional:
            a, b, c = self._after_theirs[theirs], self._after_mine[mine], self._after_both[recalled]
            rock *= a[0] * b[0] * c[0]
            paper *= a[1] * b[1] * c[1]
            scissors *= a[2] * b[2] * c[2]
        return rock, paper, scissors


class _LeaderCounts:
    """Which slot takes the lead after which. Slots hold `t, t+1, t+2, m, m+1, m+2`."""

    def __init__(self) -> None:
        self.longest_streak = 0
        self._recalled = -1
        self._streaks = [0] * 6
        self._leaders: Sequence[int] = ()
        self._by_result = [[[1.0] * 6 for _ in range(6)] for _ in range(3)]
        self._pairs = self._by_result[0]

    def advance(self, move: int, result: int, recalled: int, lead: int | None) -> _Weights:
        """As for a level. `lead` is the streak that makes a leader, if not the longest."""
        leaders: Sequence[int] = ()
        if self._recalled >= 0:
            mine, theirs = divmod(self._recalled, 3)
            a, b = (move - theirs) % 3, (move - mine) % 3 + 3
            first, second = self._streaks[a] + 1, self._streaks[b] + 1
            streaks = self._streaks = [0] * 6
            streaks[a], streaks[b] = first, second
            self.longest_streak = first if first > second else second
            if lead is None:
                leaders = (a, b) if first == second else (a,) if first > second else (b,)
            else:
                leaders = [slot for slot in range(6) if streaks[slot] == lead]
            for previous in self._leaders:
                for leader in leaders:
                    self._pairs[previous][leader] += 1.0
        self._leaders, self._recalled, self._pairs = leaders, recalled, self._by_result[result]
        rock = paper = scissors = 1.0
        if recalled >= 0:
            mine, theirs = divmod(recalled, 3)
            for leader in leaders:
                counts = self._pairs[leader]
                rock *= counts[-theirs % 3] * counts[-mine % 3 + 3]
                paper *= counts[(1 - theirs) % 3] * counts[(1 - mine) % 3 + 3]
                scissors *= counts[(2 - theirs) % 3] * counts[(2 - mine) % 3 + 3]
        return rock, paper, scissors


class NaiveBayes(Prepared):
    """Multiplies their move frequencies by each stream's evidence, and plays the best reply."""

    three_signs_only = True

    def __init__(self, streams: Sequence[BayesStream]) -> None:
        # The bound keeps the product of all the counts within the range of a float.
        require_setting(1 <= len(streams) <= 4, self, "give from one to four streams")
        require_setting(
            all(isinstance(stream, BayesStream) for stream in streams),
            self,
            "give each stream as a BayesStream",
        )
        self.streams = streams

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._counts = [1.0] * 3
        self._evidence = [
            (
                stream,
                _Recall(stream),
                _LevelCounts(stream.conditional, crossed=False),
                _LevelCounts(stream.conditional, stream.crossed),
                _LeaderCounts(),
            )
            for stream in self.streams
        ]
        self._first_leaders = self._evidence[0][-1]

    def update(self, mine: int, theirs: int) -> None:
        self._counts[theirs] += 1.0
        rock, paper, scissors = self._counts
        joint, result = 3 * mine + theirs, (mine - theirs) % 3
        for stream, recall, first_level, second_level, leaders in self._evidence:
            first, second = recall.advance(joint)
            a = first_level.advance(theirs, first)
            b = second_level.advance(theirs, second)
            c = (1.0, 1.0, 1.0)
            if stream.leaders:
                lead = self._first_leaders.longest_streak if stream.borrows_streak else None
                c = leaders.advance(theirs, result, first, lead)
            rock *= a[0] * b[0] * c[0]
            paper *= a[1] * b[1] * c[1]
            scissors *= a[2] * b[2] * c[2]
        payoffs = [scissors - paper, rock - scissors, paper - rock]
        self.ready = self.rules.pure[payoffs.index(max(payoffs))]
