"""The much-copied decision tree of the Kaggle competition."""

from typing import NamedTuple

import numpy as np

from policies.feature_lottery import FeatureLottery
from policies.policy import Policy
from policies.ranges import Count
from policies.rules import Distribution, Rules

_TREE_OPENING = 31
_TREE_WINDOW = 5
_TREE_FEATURES = 6 * _TREE_WINDOW + 6
_TREE_SEED = 1608637542  # What scikit-learn makes of the original's `random_state=42`.
_TREE_NODES_KEPT = 4000
# The counts of the three labels share one integer, so that one running sum serves them all.
_TREE_FIELDS = np.array([[0], [21], [42]], np.int64)
_TREE_TALLIES = 1 << _TREE_FIELDS.ravel()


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
        self._fitted = 0

    def add(self, features: list[float], label: int) -> None:
        if self.size == len(self._labels):
            self._features, self._labels = np.tile(self._features, 2), np.tile(self._labels, 2)
        self._features[:, self.size], self._labels[self.size] = features, label
        self.size += 1

    def guess(self, features: list[float], size: int) -> int:
        """The label that a tree of the first `size` examples gives to these features."""
        if size != self._fitted:
            if len(self._nodes) > _TREE_NODES_KEPT:
                self._nodes.clear()
            self._fitted, self._root = size, self._node(np.arange(size))
            self._lottery = FeatureLottery(_TREE_FEATURES, _TREE_FEATURES, _TREE_SEED)
            self._waiting = [(self._root.examples, 0)]
            self._settled: dict[bytes, int] = {}
        node, asked = self._root, np.array(features, np.float32).tolist()
        while node.thresholds:
            halves = {f: self._halves(node, f)[asked[f] > t] for f, t in node.thresholds.items()}
            is_tie = len(halves) > 1 and len({half.tobytes() for half in halves.values()}) > 1
            node = self._node(halves[self._settle(node) if is_tie else min(halves)])
        return node.label

    def _settle(self, tied: _TreeNode) -> int:
        """The feature that wins a tie. It depends on all the draws before, so grow up to it."""
        while tied.examples.tobytes() not in self._settled:
            examples, constant = self._waiting.pop()
            node = self._node(examples)
            if node.thresholds:
                tried, constant = self._lottery.draw(node.varies, constant)
                best = next(filter(node.thresholds.__contains__, tried))
                self._settled[examples.tobytes()] = best
                low, high = self._halves(node, best)
                self._waiting += (high, constant), (low, constant)
        return self._settled[tied.examples.tobytes()]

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
        features, cuts = (values[:, 1:] > values[:, :-1] + np.float32(1e-7)).nonzero()
        tallies = np.add.accumulate(_TREE_TALLIES.take(pairs & 3), 1)
        below, impurity = tallies.take(features * len(examples) + cuts), np.zeros(len(cuts))
        for side, size in (below, cuts + 1.0), (tallies[0, -1] - below, len(examples) - 1.0 - cuts):
            counts = side >> _TREE_FIELDS & 2**21 - 1
            # Gini impurity, rounded as the original's is: a last bit can make or break a tie.
            impurity += size * (1 - np.add.reduce(counts * counts) / (size * size))
        places = (impurity == impurity.item(impurity.argmin())).nonzero()[0][::-1]
        best = zip(features.take(places).tolist(), cuts.take(places).tolist(), strict=True)
        thresholds = {f: (values.item(f, cut) + values.item(f, cut + 1)) / 2 for f, cut in best}
        return (values[:, -1] > values[:, 0] + np.float32(1e-7)).tolist(), thresholds


class DecisionTree(Policy):
    """Alexander Samarin's bot: it fits a decision tree to the match, and beats its guess.

    It plays the first 31 rounds at random. The tree sees the last five rounds, their numbers,
    and each player's shares of the signs.

    A fit takes milliseconds, and happens only in `predict`. So it is cheap to tell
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
