"""Models of learners that mix the counts at every depth of the two players' moves."""

import numpy as np

from meta.steering.models import LearnerModel
from meta.steering.tables import CountTable, CountTables
from policies.rules import Distribution, Rules

TREE_DEPTH = 6
# Krichevsky and Trofimov's half a count, which context trees are built on.
TREE_PRIOR = 0.5


class DepthWeights:
    """How far each node of a context tree trusts its own counts over those below it.

    This is context-tree weighting (Willems, Shtarkov and Tjalkens) or, if `switching`,
    context-tree switching (Veness, Ng, Hutter and Bowling).
    """

    def __init__(self, switching: bool) -> None:
        self._switching = switching
        self._trust: dict[int, float] = {}
        self._rounds = 0

    def weights(self, nodes: list[int]) -> list[float]:
        """The share of each depth in the forecast, given the nodes from the root down."""
        self._nodes = nodes[:-1]
        weights, rest = [], 1.0
        for node in self._nodes:
            weights.append(rest * self._trust.setdefault(node, 0.5))
            rest -= weights[-1]
        return [*weights, rest]

    def update(self, chances: list[float]) -> None:
        """Take in the probability that each depth gave to the move played."""
        self._rounds += 1
        switch = self._switching / (self._rounds + 1) + 1e-9
        mixed = chances[-1]
        for node, chance in zip(self._nodes[::-1], chances[-2::-1], strict=True):
            own = self._trust[node] * chance
            mixed = own + (1 - self._trust[node]) * mixed
            self._trust[node] = switch + (1 - 2 * switch) * own / mixed


class TreeLearners(LearnerModel):
    """Summed, weighted and switching context trees, with either player's move read first.

    A tree's forecast is a mean of its depths' forecasts, so its plan is the same mean of theirs.
    """

    def start(self, rules: Rules) -> None:
        super().start(rules)
        orders = (("my move", "their move"), ("their move", "my move"))
        tables = [
            CountTable((order * TREE_DEPTH)[:depth], prior=TREE_PRIOR)
            for order in orders
            for depth in range(TREE_DEPTH + 1)
        ]
        self._tables = CountTables(tables, rules.rounds)
        self._weighers = [(DepthWeights(False), DepthWeights(True)) for _ in orders]
        kinds = ("summed", "weighted", "switching")
        self.priors = {f"{kind} tree from {first}": 2.0 for first, _ in orders for kind in kinds}

    def outlook(self) -> tuple[Distribution, Distribution]:
        plays, worth = (each.reshape(2, -1, 3) for each in self._tables.outlook())
        self._plays = plays
        seen = self._tables.counts.dot(np.ones(3)).reshape(2, -1) - (3 * TREE_PRIOR - 0.1)
        summed = (seen / seen.sum(axis=1, keepdims=True)).tolist()
        paths = self._tables.rows.reshape(2, -1).tolist()
        weights = np.array(
            [
                [shares, *(weigher.weights(nodes) for weigher in weighers)]
                for shares, nodes, weighers in zip(summed, paths, self._weighers, strict=True)
            ]
        )
        return (weights @ plays).reshape(-1, 3), (weights @ worth).reshape(-1, 3)

    def update(self, mine: int, theirs: int) -> None:
        guessed = self._plays[:, :, (mine + 1) % 3].tolist()
        for chances, weighers in zip(guessed, self._weighers, strict=True):
            for weigher in weighers:
                weigher.update(chances)
        self._tables.update(mine, theirs)
