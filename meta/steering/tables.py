"""Many tables of counts of our moves, kept as learners keep them, in a few array operations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from meta.pool import shift_index
from meta.steering.plans import counts_outlook
from policies.famous.suffixes import SuffixMatches
from policies.rules import Distribution

CONTEXT_SYMBOLS = ("my move", "their move", "my change", "the result")
CONTEXT_ROUNDS = 4
COUNT_ORIGINS = ("rock", "my last move", "their last move", "my move after the longest match")
GEOMETRY_MATCH_LIMIT = 21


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
    """The running tables: `rows` numbers each one's present context, which has `counts`."""

    def __init__(self, tables: Sequence[CountTable], rounds: int) -> None:
        places = np.zeros((len(tables), CONTEXT_ROUNDS, len(CONTEXT_SYMBOLS)))
        for number, table in enumerate(tables):
            for digit, symbol in enumerate(table.context):
                age = table.context[:digit].count(symbol)
                places[number, age, CONTEXT_SYMBOLS.index(symbol)] = 3**digit
        self._places = places.reshape(len(tables), -1)
        self._sizes = np.array([3 ** len(table.context) for table in tables])
        self._first = np.cumsum(self._sizes) - self._sizes
        self._origin = np.array([COUNT_ORIGINS.index(table.origin) for table in tables])
        self._decays = np.array([table.decay for table in tables])
        self._all_counts = np.repeat([table.prior for table in tables], 3 * self._sizes)
        self._recent = np.zeros((CONTEXT_ROUNDS, len(CONTEXT_SYMBOLS)))
        self._matches = SuffixMatches(GEOMETRY_MATCH_LIMIT)
        self._mine: list[int] = []
        self._rounds = rounds
        self._origins = [0] * len(COUNT_ORIGINS)
        self._look_up()

    def outlook(self) -> tuple[Distribution, Distribution]:
        """`counts_outlook` of each table, if all its contexts are equally common."""
        visits = max(self._rounds - len(self._mine) - 1, 0) / self._sizes
        return counts_outlook(self.counts, self._decays, visits)

    def update(self, mine: int, theirs: int) -> None:
        """Count our move, and go on to the next context."""
        self.counts *= self._decays[:, None]
        self.counts[:, mine] += 1
        self._all_counts[self._cells] = self.counts
        _, last_move, _, after_match = self._origins
        self._recent[1:] = self._recent[:-1]
        self._recent[0] = mine, theirs, (mine - last_move) % 3, (mine - theirs) % 3
        self._mine.append(mine)
        self._matches.append(3 * mine + theirs)
        if self._matches.afters:
            after_match = self._mine[self._matches.afters[-1]]
        self._origins = [0, mine, theirs, after_match]
        self._look_up()

    def _look_up(self) -> None:
        self.rows = self._first + self._places.dot(self._recent.ravel()).astype(np.intp)
        steps = shift_index(3).take(self._origins, axis=0).take(self._origin, axis=0)
        self._cells = 3 * self.rows[:, None] + steps
        self.counts = self._all_counts.take(self._cells)
