"""The much-copied decision tree of the Kaggle competition."""

from functools import lru_cache
from typing import Any

import numpy as np

from policies.forest import scikit_learn
from policies.policy import Policy
from policies.rules import Distribution, Rules
from policies.settings import require_whole

_TREE_OPENING = 31
_TREE_WINDOW = 5
_TREE_FEATURES = 6 * _TREE_WINDOW + 6


# The bot and its counter, or two copies in one ensemble, ask for the very same tree.
@lru_cache(maxsize=8)
def _fitted_tree(samples: bytes, labels: bytes) -> Any:
    sklearn = scikit_learn()
    features = np.frombuffer(samples, np.float32).reshape(-1, _TREE_FEATURES).copy()
    with sklearn.config_context(skip_parameter_validation=True):
        model = sklearn.tree.DecisionTreeClassifier(random_state=42)
        return model.fit(features, np.frombuffer(labels, np.uint8), check_input=False)


class DecisionTree(Policy):
    """Alexander Samarin's bot: it fits a scikit-learn tree to the match, and beats its guess.

    It plays the first 31 rounds at random. The tree sees the last five rounds, their numbers,
    and each player's shares of the signs.

    A fit takes milliseconds, and happens only in `predict`. So it is cheap to tell it
    a whole history with `update`, and to ask for a move now and then.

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

    def __init__(self, refit: int = 1) -> None:
        self.refit = require_whole("refit", refit)

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        scikit_learn()  # A missing library should show now, not in mid-match.
        self._model: Any = None
        self._fitted_at = 0
        self._mine: list[int] = []
        self._theirs: list[int] = []
        self._counts = [0] * 6
        # Row `n` describes the match after `n` rounds, so `_theirs[n]` is its label.
        self._samples = np.zeros((2 * _TREE_OPENING, _TREE_FEATURES), np.float32)

    def update(self, mine: int, theirs: int) -> None:
        self._mine.append(mine)
        self._theirs.append(theirs)
        self._counts[mine] += 1
        self._counts[3 + theirs] += 1
        rounds = len(self._mine)
        if rounds == len(self._samples):
            self._samples = np.concatenate([self._samples, np.zeros_like(self._samples)])
        if rounds >= _TREE_WINDOW:
            self._samples[rounds] = self._features(rounds)

    def predict(self) -> Distribution:
        rounds = len(self._mine)
        if rounds < _TREE_OPENING:
            return self.rules.equilibrium
        due = rounds - (rounds - _TREE_OPENING) % self.refit
        if self._fitted_at != due:
            samples, labels = self._samples[_TREE_WINDOW:due], self._theirs[_TREE_WINDOW:due]
            self._model = _fitted_tree(samples.tobytes(), bytes(labels))
            self._fitted_at = due
        votes = self._model.tree_.predict(self._samples[rounds : rounds + 1])
        return self.rules.replies[self._model.classes_[votes.argmax()]]

    def _features(self, rounds: int) -> list[float]:
        """In the original's order, on which ties between splits depend."""
        window = range(rounds - _TREE_WINDOW, rounds)
        return [
            *(number % modulus for modulus in (2, 3, 5) for number in window),
            *window,
            *self._mine[-_TREE_WINDOW:],
            *self._theirs[-_TREE_WINDOW:],
            *(count / rounds for count in self._counts),
        ]
