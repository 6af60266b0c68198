"""A random forest that forecasts the opponent's next move."""

from collections import deque

import numpy as np

from policies.feature_lottery import FeatureLottery
from policies.ranges import Count
from policies.rules import Rules
from policies.simple import Prepared

_FOREST_LEAF = 3
_FOREST_SEEDS = 2**31 - 1


def _bit_sets(table: np.ndarray) -> list[int]:
    """For each column, an integer with a bit for each line in which it is true."""
    return [int.from_bytes(column.tobytes(), "big") for column in np.packbits(table, 0).T]


class _ForestTree:
    """A tree over yes-or-no features. A set of examples is an integer, with a bit for each.

    `splits[node]` is a feature and the nodes for no and for yes, or `None` at a leaf.
    `counts[node]` is how often each sign followed the examples that reach it.
    """

    def __init__(self, features: np.ndarray, signs: np.ndarray, drawn: np.ndarray, seed: int):
        self.splits: list[tuple[int, int, int] | None] = []
        self.counts: list[list[int]] = []
        self._features, self._signs = _bit_sets(features[drawn]), _bit_sets(signs[drawn])
        # An example that was drawn twice weighs double, but counts once towards a leaf's size.
        (self._distinct,) = _bit_sets(np.diff(drawn, prepend=-1)[:, None] > 0)
        self._lottery = FeatureLottery(len(self._features), len(self._features) // 2, seed)
        self._grow(sum(self._signs), 0)

    def _grow(self, examples: int, constant: int) -> int:
        node = len(self.splits)
        by_sign = [examples & sign for sign in self._signs]
        self.splits.append(None)
        self.counts.append([each.bit_count() for each in by_sign])
        if (examples & self._distinct).bit_count() >= 2 * _FOREST_LEAF and examples not in by_sign:
            varies = [0 != examples & feature != examples for feature in self._features]
            tried, constant = self._lottery.draw(varies, constant)
            best = self._purest(tried, examples, list(zip(by_sign, self.counts[node], strict=True)))
            if best is not None:
                yes = examples & self._features[best]
                no = self._grow(examples ^ yes, constant)
                self.splits[node] = best, no, self._grow(yes, constant)
        return node

    def _purest(self, tried: list[int], examples: int, signs: list[tuple[int, int]]) -> int | None:
        """The first feature whose split leaves the least Gini impurity, if any is allowed."""
        distinct = examples & self._distinct
        total, most = examples.bit_count(), distinct.bit_count() - _FOREST_LEAF
        best, least = None, float(total)
        for feature in tried:
            having = self._features[feature]
            if _FOREST_LEAF <= (distinct & having).bit_count() <= most:
                yes = yes_squares = no_squares = 0
                for sign, count in signs:
                    part = (sign & having).bit_count()
                    yes += part
                    yes_squares += part * part
                    no_squares += (count - part) * (count - part)
                no = total - yes
                impurity = yes * (1 - yes_squares / (yes * yes)) + no * (1 - no_squares / (no * no))
                if impurity < least:
                    best, least = feature, impurity
        return best

    def leaf(self, features: list[bool]) -> int:
        """The node at which an example with these features ends."""
        node, splits = 0, self.splits
        while split := splits[node]:
            node = split[1 + features[split[0]]]
        return node


class RandomForest(Prepared):
    """Answers a forest's forecast from the last `depth` joint rounds.

    The trees are those of scikit-learn's `RandomForestClassifier`, with `min_samples_leaf=3`
    and `max_features=0.5`, but that library is not needed.

    Args:
        depth: How many of the latest rounds the trees see. It does not limit their depth.
        window: How many of the latest rounds the forest is fitted to.
        trees: The number of trees.
        refit: The rounds from one fit to the next.
    """

    def __init__(
        self, depth: Count = 5, window: Count = 300, trees: Count = 8, refit: Count = 60
    ) -> None:
        self.depth = depth
        self.window = window
        self.trees = trees
        self.refit = refit

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._one_hot = (rules.pure > 0).tolist()
        self._features: list[bool] = []
        self._examples: deque[bytes] = deque(maxlen=self.window)
        self._forest: list[tuple[_ForestTree, int]] = []
        # A short first wait, so that the forest plays early in the match.
        self._wait = min(self.refit, 20)

    def update(self, mine: int, theirs: int) -> None:
        width = 2 * self.depth * self.rules.signs
        if len(self._features) == width:
            self._examples.append(bytes(self._features + self._one_hot[theirs]))
            self._wait -= 1
        self._features = (self._one_hot[mine] + self._one_hot[theirs] + self._features)[:width]
        if not self._wait:
            self._wait = self.refit
            self._fit(width)
        if self._forest:
            leaves = [first + tree.leaf(self._features) for tree, first in self._forest]
            self.ready = np.add.reduce(self._answers.take(leaves, 0))

    def _fit(self, width: int) -> None:
        size = len(self._examples)
        table = np.frombuffer(b"".join(self._examples), bool).reshape(size, -1)
        features, signs = table[:, :width], table[:, width:]
        legacy = np.random.RandomState(int(self.rng.integers(2**32)))
        self._forest = []
        counts: list[list[int]] = []
        for seed in legacy.randint(_FOREST_SEEDS, size=self.trees):
            legacy.seed(seed)
            drawn = np.sort(legacy.randint(size, size=size))
            legacy.seed(seed)
            tree = _ForestTree(features, signs, drawn, legacy.randint(_FOREST_SEEDS))
            self._forest.append((tree, len(counts)))
            counts += tree.counts
        shares = np.array(counts) / np.sum(counts, axis=1, keepdims=True)
        self._answers = shares / self.trees @ self.rules.replies
