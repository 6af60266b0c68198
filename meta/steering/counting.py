"""Models of learners that sample a guess from tables of counts."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Annotated

import numpy as np

from meta.steering.models import LearnerModel
from meta.steering.plans import counts_outlook
from meta.steering.tables import CountTable, CountTables
from meta.steering.trees import TREE_NAMES, TREE_TABLES, ContextTrees
from policies.ranges import Positive, Range
from policies.rules import Distribution, Rules
from policies.settings import require_setting

_JOINT_ROUND = ("my move", "their move")
COMMON_TABLES = (
    CountTable(),
    CountTable(("my move",)),
    CountTable(("their move",)),
    CountTable(_JOINT_ROUND),
    CountTable(("my move",) * 2),
    CountTable(("my move",) * 3),
    CountTable(_JOINT_ROUND * 2),
    CountTable(origin="my last move"),
    CountTable(("my change",), "my last move"),
    CountTable(("the result",), "my last move"),
    CountTable(origin="their last move"),
)
COMMON_DECAYS = (1.0, 0.99, 0.97, 0.9)


class CommonLearners(LearnerModel):
    """Frequencies, transitions and n-grams at several rates of forgetting; geometry; and trees.

    A tree's forecast is a mean of its depths' forecasts, so its plan is the same mean of theirs.
    """

    def start(self, rules: Rules) -> None:
        super().start(rules)
        # Forgetting that is slower than a match is as good as none.
        priors = {
            table._replace(decay=decay): 1.0
            for table in COMMON_TABLES
            for decay in COMMON_DECAYS
            if decay == 1 or 3 ** len(table.context) < 1000 * (1 - decay)
        }
        # Geometry's moving average is a table that begins full and even. It is much copied,
        # and its leanings are so slight that other plans would drown its own.
        for decay, prior in ((0.99, 30.0), (0.96, 1.0)):
            origin = "my move after the longest match"
            priors[CountTable((), origin, decay, 1 / (1 - decay) / 3)] = prior
        self.priors = {table.describe(): prior for table, prior in priors.items()}
        self.priors |= dict.fromkeys(TREE_NAMES, 2.0)
        self._tables = CountTables([*priors, *TREE_TABLES], rules.rounds)
        self._trees = ContextTrees(self._tables)
        self._mix = np.eye(len(self.priors), len(self._tables.counts))

    def outlook(self) -> tuple[Distribution, Distribution]:
        self._plays, worth = self._tables.outlook()
        self._mix[-len(TREE_NAMES) :] = self._trees.weights()
        return self._mix.dot(self._plays), self._mix.dot(worth)

    def update(self, mine: int, theirs: int) -> None:
        self._trees.update(self._plays, mine)
        self._tables.update(mine, theirs)


class CountingLearner(LearnerModel):
    """An opponent that counts our moves by context, samples a guess from them, and beats it.

    Args:
        context: A function `f(mine, theirs)` of the moves so far, from our seat. It returns
            what the opponent files our next move under: a number, a tuple, any dict key.
        decay: A context's counts are multiplied by this each time it comes up. 1 never forgets.
        prior: How likely this opponent is beforehand, where each built-in one has about 1.

    >>> def two_rounds_ago(mine, theirs):
    ...     return tuple(mine[-2:-1])
    >>> CountingLearner(two_rounds_ago, decay=0.95)
    CountingLearner(two_rounds_ago, decay=0.95)
    """

    def __init__(
        self,
        context: Callable[[list[int], list[int]], Hashable],
        decay: Annotated[float, Range(0, 1, open_low=True)] = 1.0,
        prior: Positive = 5.0,
    ) -> None:
        require_setting(callable(context), self, "give a function of (mine, theirs) as its context")
        self.context = context
        self.decay = decay
        self.prior = prior

    def start(self, rules: Rules) -> None:
        super().start(rules)
        self.priors = {self.label(): self.prior}
        self._mine: list[int] = []
        self._theirs: list[int] = []
        self._counts: dict[Hashable, Distribution] = defaultdict(
            lambda: np.full((1, 3), CountTable().prior)
        )
        self._visits: dict[Hashable, int] = defaultdict(int)

    def outlook(self) -> tuple[Distribution, Distribution]:
        self._key = self.context(self._mine, self._theirs)
        self._visits[self._key] += 1
        played = len(self._mine) + 1
        visits = self._visits[self._key] / played * max(self.rules.rounds - played, 0)
        return counts_outlook(self._counts[self._key], np.array([self.decay]), np.array([visits]))

    def update(self, mine: int, theirs: int) -> None:
        self._counts[self._key] = self._counts[self._key] * self.decay + self.rules.pure[mine]
        self._mine.append(mine)
        self._theirs.append(theirs)
