"""A scikit-learn forest that forecasts the opponent's next move."""

import random
from collections import deque
from functools import cache
from typing import Any

import numpy as np

from policies.rules import Rules
from policies.settings import require_whole
from policies.simple import Prepared


@cache
def scikit_learn() -> Any:
    """Import scikit-learn, which takes about a second, for only those who play its trees."""
    # A package that it imports draws from the global generator.
    state = random.getstate()
    try:
        import sklearn.ensemble
        import sklearn.tree
    finally:
        random.setstate(state)
    return sklearn


class RandomForest(Prepared):
    """Answers a forest's forecast from the last `depth` joint rounds.

    Args:
        depth: How many of the latest rounds the trees see. It does not limit their depth.
        window: How many of the latest rounds the forest is fitted to.
        trees: The number of trees.
        refit: The rounds from one fit to the next.
    """

    def __init__(self, depth: int = 5, window: int = 300, trees: int = 8, refit: int = 60) -> None:
        self.depth = require_whole("depth", depth)
        self.window = require_whole("window", window)
        self.trees = require_whole("trees", trees)
        self.refit = require_whole("refit", refit)

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        forest = scikit_learn().ensemble.RandomForestClassifier
        self._model = forest(self.trees, min_samples_leaf=3, max_features=0.5)
        self._one_hot = rules.pure.tolist()
        self._features: list[float] = []
        self._examples: deque[list[float]] = deque(maxlen=self.window)
        self._targets: deque[int] = deque(maxlen=self.window)
        self._splits: list[list[tuple[int, int, int]]] = []
        # A short first wait, so that the forest plays early in the match.
        self._wait = min(self.refit, 20)

    def update(self, mine: int, theirs: int) -> None:
        width = 2 * self.depth * self.rules.signs
        if len(self._features) == width:
            self._examples.append(self._features)
            self._targets.append(theirs)
            self._wait -= 1
        self._features = (self._one_hot[mine] + self._one_hot[theirs] + self._features)[:width]
        if not self._wait:
            self._wait = self.refit
            self._fit()
        if self._splits:
            self.ready = self._answers[self._leaves()].sum(axis=0)

    def _fit(self) -> None:
        """Fit the forest and copy its trees out: its own `predict` takes milliseconds."""
        self._model.random_state = int(self.rng.integers(2**32))
        self._model.fit(np.array(self._examples, np.float32), np.array(self._targets))
        trees: list[Any] = [estimator.tree_ for estimator in self._model.estimators_]
        self._splits = [
            np.column_stack((tree.feature, tree.children_left, tree.children_right)).tolist()
            for tree in trees
        ]
        forecasts = np.concatenate([tree.value[:, 0] for tree in trees])
        forecasts /= forecasts.sum(axis=1, keepdims=True) * len(trees)
        self._answers = forecasts @ self.rules.replies[self._model.classes_]

    def _leaves(self) -> list[int]:
        """The row of `_answers` that each tree reaches. Every feature is 0 or 1."""
        leaves, offset, features = [], 0, self._features
        for splits in self._splits:
            node = 0
            feature, left, right = splits[0]
            while left >= 0:
                node = right if features[feature] else left
                feature, left, right = splits[node]
            leaves.append(offset + node)
            offset += len(splits)
        return leaves
