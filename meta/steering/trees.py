"""Learners that mix the counts at every depth of the two players' moves."""

import numpy as np

from meta.steering.tables import CountTable, CountTables
from policies.rules import Distribution

TREE_DEPTH = 6
# Krichevsky and Trofimov's half a count, which context trees are built on.
TREE_PRIOR = 0.5
_TREE_ORDERS = (("my move", "their move"), ("their move", "my move"))
TREE_TABLES = [
    CountTable((order * TREE_DEPTH)[:depth], prior=TREE_PRIOR)
    for order in _TREE_ORDERS
    for depth in range(TREE_DEPTH + 1)
]
TREE_NAMES = [
    f"{kind} tree from {first}"
    for first, _ in _TREE_ORDERS
    for kind in ("summed", "weighted", "switching")
]


class ContextTrees:
    """Each tree's weights on its depths, which are `TREE_TABLES` at the end of some tables.

    A summed tree goes by the counts. In the others, each node learns how far to trust its own
    counts over those below it: context-tree weighting (Willems, Shtarkov and Tjalkens), and
    context-tree switching (Veness, Ng, Hutter and Bowling).
    """

    def __init__(self, tables: CountTables) -> None:
        self._tables, self._rounds = tables, 0
        # For each learning tree and depth: its table, and its place among that table's cells.
        own = np.arange(len(tables.counts))[-len(TREE_TABLES) :].reshape(2, -1)
        self._table_of = own.repeat(2, axis=0)
        switches = np.array([[0], [1], [0], [1]])
        self._nodes_at = 3 * self._table_of + switches
        self._counts_at = [3 * self._table_of + move for move in range(3)]
        self._trust = np.full(len(tables.all_counts), 0.5)
        # A leaf has nothing below it, so it takes all that is left.
        self._is_inner = np.tile(np.arange(TREE_DEPTH + 1) < TREE_DEPTH, (4, 1)).astype(float)
        self._switches = switches * self._is_inner
        self._rest = np.ones(self._is_inner.shape)
        self._from_here_down = np.tri(TREE_DEPTH + 1)
        self._same_tree = np.kron(np.eye(2), np.ones((TREE_DEPTH + 1,) * 2))
        self._weights = np.zeros((len(TREE_NAMES), len(tables.counts)))
        self._summed_at = (own + len(tables.counts) * np.array([[0], [3]])).ravel()
        self._learned_at = self._table_of + len(tables.counts) * np.array([[1], [2], [4], [5]])
        self._ones = np.ones(3)

    def weights(self) -> Distribution:
        """A line for each of `TREE_NAMES`, with each table's share in its forecast."""
        seen = self._tables.counts[-len(TREE_TABLES) :].dot(self._ones) - (3 * TREE_PRIOR - 0.1)
        self._weights.put(self._summed_at, seen / seen.dot(self._same_tree))
        self._nodes = self._tables.cells.take(self._nodes_at)
        passed_on = (1.0 - self._trust.take(self._nodes)) * self._is_inner
        self._rest[:, 1:] = np.multiply.accumulate(passed_on, 1)[:, :-1]
        self._learned = self._rest - self._rest * passed_on
        self._weights.put(self._learned_at, self._learned)
        return self._weights

    def update(self, plays: Distribution, mine: int) -> None:
        """Take in our move, given what a learner with each table alone would have played."""
        self._rounds += 1
        shares = self._learned * plays.take(self._counts_at[(mine + 1) % 3])
        own = shares / shares.dot(self._from_here_down)
        switch = self._switches / (self._rounds + 1.0) + 1e-9
        self._trust[self._nodes] = own + switch - 2.0 * switch * own
