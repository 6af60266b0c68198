"""The much-copied decision tree of the Kaggle competition."""

from typing import NamedTuple

import numpy as np

from policies.feature_lottery import FeatureLottery
from policies.policy import Policy
from policies.ranges import (
    Count,
)
from policies.rules import Distribution, Rules

_TREE_OPENING = 31
_TREE_WINDOW = 5
_TREE_FEATURES = 6 * _TREE_WINDOW + 6
_TREE_SEED = 1608637542  # What scikit-learn makes of the original's `random_state=42`.
_TREE_NODES_KEPT = 4000
_TREE_ONE_HOT = np.eye(3)


class _TreeNode(NamedTuple):
    """Some examples, with the threshold of each feature that splits them best. A leaf has none."""

    examples: np.ndarray
    label: int
    varies: list[bool]
    thresholds: dict[int, float]
    halves: dict[int, list[np.ndarray]]


class _TreeExamples:
    """Guesses as scikit-learn's `DecisionTreeClassifier` would, fitted to the examples so far.

    Only the nodes that bear on a guess are grown, and most of them serve again in the next round.
    """

    def __init__(self) -> None:
        self.size = 0
        self._features = np.zeros((_TREE_FEATURES, 64), np.float32)
        self._labels = np.zeros(64, np.int64)
        self._nodes: dict[bytes, _TreeNode] = {}

    def add(self, features: list[float], label: int) -> None:
        if self.size == len(self._labels):
            self._features, self._labels = np.tile(self._features, 2), np.tile(self._labels, 2)
        self._features[:, self.size], self._labels[self.size] = features, label
        self.size += 1

    def guess(self, features: list[float], size: int) -> int:
        """The label that a tree of the first `size` examples gives to these features."""
        if len(self._nodes) > _TREE_NODES_KEPT:
            self._nodes.clear()
        asked = np.array(features, np.float32).tolist()
        node = root = self._node(np.arange(size))
        while node.thresholds:
            halves = [self._halves(node, f)[asked[f] > t] for f, t in node.thresholds.items()]
            if len({half.tobytes() for half in halves}) > 1:
                return self._guess_with_ties(asked, root)
            node = self._node(halves[0])
        return node.label

    def _guess_with_ties(self, asked: list[float], root: _TreeNode) -> int:
        """Ties depend on all the draws before them, so grow the tree up to the leaf asked for."""
        lottery = FeatureLottery(_TREE_FEATURES, _TREE_FEATURES, _TREE_SEED)
        waiting = [(root.examples, 0, True)]
        while True:
            examples, constant, on_the_way = waiting.pop()
            node = self._node(examples)
            if node.thresholds:
                tried, constant = lottery.draw(node.varies, constant)
                feature = next(filter(node.thresholds.__contains__, tried))
                low, high = self._halves(node, feature)
                is_high = asked[feature] > node.thresholds[feature]
                waiting.append((high, constant, on_the_way and is_high))
                waiting.append((low, constant, on_the_way and not is_high))
            elif on_the_way:
                return node.label

    def _halves(self, node: _TreeNode, feature: int) -> list[np.ndarray]:
        if feature not in node.halves:
            values = self._features[feature].take(node.examples).astype(float)
            low = values <= node.thresholds[feature]
            node.halves[feature] = [node.examples[low], node.examples[~low]]
        return node.halves[feature]

    def _node(self, examples: np.ndarray) -> _TreeNode:
        key = examples.tobytes()
        if key not in self._nodes:
            labels = self._labels.take(examples)
            splits = self._splits(examples, labels) if len(set(labels.tolist())) > 1 else ([], {})
            self._nodes[key] = _TreeNode(examples, labels.item(0), *splits, {})
        return self._nodes[key]

    def _splits(
        self, examples: np.ndarray, labels: np.ndarray
    ) -> tuple[list[bool], dict[int, float]]:
        """Which features vary, and the first best threshold of each that ties for the best."""
        # Floats above 0 sort as their bits do, so one sort orders the values and their labels.
        pairs = self._features.take(examples, 1).view(np.int32).astype(np.int64) << 2 | labels
        pairs.sort()
        values = (pairs >> 2).astype(np.int32).view(np.float32)
        steps = values[:, 1:] > values[:, :-1] + np.float32(1e-7)
        counts = _TREE_ONE_HOT.take(pairs & 3, 1).cumsum(2)
        low, sizes = counts[:, :, :-1], np.arange(1.0, len(examples))
        high = counts[:, :, -1:] - low
        # Gini impurity, rounded as the original's is: a last bit can make or break a tie.
        impurity = sizes * (1 - np.add.reduce(low * low) / (sizes * sizes))
        sizes = sizes[::-1]
        impurity += sizes * (1 - np.add.reduce(high * high) / (sizes * sizes))
        impurity = np.where(steps, impurity, np.inf)
        features, cuts = (impurity == impurity.min()).nonzero()
        best = zip(features.tolist()[::-1], cuts.tolist()[::-1], strict=True)
        thresholds = {f: (values.item(f, cut) + values.item(f, cut + 1)) / 2 for f, cut in best}
        return (values[:, -1] > values[:, 0] + np.float32(1e-7)).tolist(), thresholds


class DecisionTree(Policy):
    """Alexander Samarin's bot: it fits a decision tree to the match, and beats its guess.

    It plays the first 31 rounds at random. The tree sees the last five rounds, their numbers,
    and each player's shares of the signs.

    A fit takes about a millisecond, and happens only in `predict`. So it is cheap to tell
    it a whole history with `update`, and to ask for a move now and then.

    Args:
        refit: The rounds from one fit to the next. The original fits in every round.

    >>> from policies.policy import started
    >>> tree = started(DecisionTree(), Rules(), np.random.default_rng(0))
    >>> for theirs in [0, 0, 2] * 20:
    ...     tree.update(1, theirs)
    >>> tree.predict().tolist()  # Rock is next, so it plays paper.
    [0.0, 1.0, 0.0]
    """

    three_signs_only = True

    def __init__(self, refit: Count = 1) -> None:
        self.refit = refit

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._mine: list[int] = []
        self._theirs: list[int] = []
        self._counts = [0] * 6
        self._examples = _TreeExamples()
        self._next: Distribution | None = None

    def update(self, mine: int, theirs: int) -> None:
        if len(self._mine) >= _TREE_WINDOW:
            self._examples.add(self._features(), theirs)
        self._mine.append(mine)
        self._theirs.append(theirs)
        self._counts[mine] += 1
        self._counts[3 + theirs] += 1
        self._next = None

    def predict(self) -> Distribution:
        since_opening = len(self._mine) - _TREE_OPENING
        if since_opening < 0:
            return self.rules.equilibrium
        if self._next is None:
            size = self._examples.size - since_opening % self.refit
            self._next = self.rules.replies[self._examples.guess(self._features(), size)]
        return self._next

    def _features(self) -> list[float]:
        """In the original's order, on which ties between splits depend."""
        rounds = len(self._mine)
        window = range(rounds - _TREE_WINDOW, rounds)
        return [
            *(number % modulus for modulus in (2, 3, 5) for number in window),
            *window,
            *self._mine[-_TREE_WINDOW:],
            *self._theirs[-_TREE_WINDOW:],
            *(count / rounds for count in self._counts),
        ]
