"""The strict, incremented and counter transforms."""

import numpy as np

from policies.policy import Policy, PolicyLike, as_policy, started
from policies.rules import Distribution, Rules


def strict_rows(rows: Distribution) -> Distribution:
    """All weight on the likeliest move. Equal maxima share it, so uniform stays uniform."""
    best = rows >= rows.max(axis=-1, keepdims=True) - 1e-12
    return best / best.sum(axis=-1, keepdims=True)


class Wrapper(Policy):
    """The base of layers around one policy, which runs as `self.inner`."""

    def __init__(self, policy: PolicyLike) -> None:
        self.policy = policy

    def supports(self, signs: int) -> bool:
        return super().supports(signs) and as_policy(self.policy).supports(signs)

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.inner = started(self.policy, rules, rng)

    def predict(self) -> Distribution:
        return self.inner.predict()

    def update(self, mine: int, theirs: int) -> None:
        self.inner.update(mine, theirs)

    def explain(self) -> dict[str, str]:
        return self.inner.explain()

    def label(self) -> str:
        return f"{type(self).__name__}({as_policy(self.policy).label()})"


class Strict(Wrapper):
    """Always plays the policy's likeliest move."""

    def predict(self) -> Distribution:
        return strict_rows(np.asarray(self.inner.predict()))


class Incremented(Wrapper):
    """Plays the policy's move plus `shift`."""

    def __init__(self, policy: PolicyLike, shift: int = 1) -> None:
        super().__init__(policy)
        self.shift = shift

    def predict(self) -> Distribution:
        return np.roll(self.inner.predict(), self.shift)


class Counter(Wrapper):
    """Runs the policy from the opponent's seat, and plays what beats it."""

    def predict(self) -> Distribution:
        return np.dot(self.inner.predict(), self.rules.replies)

    def update(self, mine: int, theirs: int) -> None:
        self.inner.update(theirs, mine)
