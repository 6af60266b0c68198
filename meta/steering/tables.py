"""Many tables of counts of our moves, kept as learners keep them, in a few array operations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from meta.steering.plans import counts_outlook
from policies.famous.suffixes import SuffixMatches
from policies.rules import Distribution

CONTEXT_SYMBOLS = ("my move", "their move", "my change", "the result")
CONTEXT_ROUNDS = 4
COUNT_ORIGINS = ("rock", "my last move", "their last move", "my move after the longest match")
GEOMETRY_MATCH_LIMIT = 21
_STEPS_FROM = [[float((move - origin) % 3) for move in range(3)] for origin in range(3)]


class CountTable(NamedTuple):
    """Counts of our move in each `context`, as a step up from `origin`.

    The context lists `CONTEXT_SYMBOLS`, and one that is repeated reaches a round further back.
    Counts begin at `prior`, and are multiplied by `decay` whenever their context comes up.
    """

    context: tuple[str, ...] = ()
    origin: str = "rock"
    decay: float = 1.0
    prior: float = 0.3

    def describe(self) -> str:
        """What it counts, in words."""
        counted = "my moves" if self.origin == "rock" else f"my steps from {self.origin}"
        after = f" after {', '.join(self.context)}" if self.context else ""
        return f"counts {counted}{after}" + (f" at {self.decay}" if self.decay < 1 else "")


class CountTables:
    """The running tables. Each one's present context has `counts`, which are kept at `cells`."""

    def __init__(self, tables: Sequence[CountTable], rounds: int) -> None:
        sizes = np.array([3 ** len(table.context) for table in tables])
        # The cells are a linear function of the recent symbols, the steps from each origin, and 1.
        by_symbol = np.zeros((len(tables), 3, CONTEXT_ROUNDS, len(CONTEXT_SYMBOLS)))
        by_step = np.zeros((len(tables), 3, len(COUNT_ORIGINS), 3))
        for number, table in enumerate(tables):
            by_step[number, :, COUNT_ORIGINS.index(table.origin)] = np.eye(3)
            for digit, symbol in enumerate(table.context):
                age = table.context[:digit].count(symbol)
                by_symbol[number, :, age, CONTEXT_SYMBOLS.index(symbol)] = 3 * 3**digit
        firsts = 3 * (np.cumsum(sizes) - sizes).repeat(3)
        self._places = np.hstack([a.reshape(len(firsts), -1) for a in (by_symbol, by_step, firsts)])
        self._decays = np.outer([table.decay for table in tables], np.ones(3))
        self._contexts = np.outer(sizes, np.ones(3))
        self._added = [np.tile(move, (len(tables), 1)) for move in np.eye(3)]
        self.all_counts = np.repeat([float(table.prior) for table in tables], 3 * sizes)
        self._recent = [0.0] * (CONTEXT_ROUNDS * len(CONTEXT_SYMBOLS))
        self._matches = SuffixMatches(GEOMETRY_MATCH_LIMIT)
        self._mine: list[int] = []
        self._rounds = rounds
        self._after_match = 0
        self._look_up(0, 0)

    def outlook(self) -> tuple[Distribution, Distribution]:
        """`counts_outlook` of each table, if all its contexts are equally common."""
        left = max(self._rounds - len(self._mine) - 1.0, 0.0)
        return counts_outlook(self.counts, self._decays, left / self._contexts)

    def update(self, mine: int, theirs: int) -> None:
        """Count our move, and go on to the next context."""
        self.all_counts[self.cells] = self.counts * self._decays + self._added[mine]
        change = mine - self._mine[-1] if self._mine else mine
        symbols = [mine, theirs, change % 3, (mine - theirs) % 3]
        self._recent = [*map(float, symbols), *self._recent[: -len(symbols)]]
        self._mine.append(mine)
        self._matches.append(3 * mine + theirs)
        if self._matches.afters:
            self._after_match = self._mine[self._matches.afters[-1]]
        self._look_up(mine, theirs)

    def _look_up(self, mine: int, theirs: int) -> None:
        steps = [*_STEPS_FROM[0], *_STEPS_FROM[mine], *_STEPS_FROM[theirs]]
        known = [*self._recent, *steps, *_STEPS_FROM[self._after_match], 1.0]
        self.cells = self._places.dot(np.array(known)).astype(np.intp).reshape(-1, 3)
        self.counts = self.all_counts.take(self.cells)
