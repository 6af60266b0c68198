"""The strict, incremented and counter transforms."""

from typing import Annotated

import numpy as np

from policies.policy import Policy, PolicyLike, as_policy, started
from policies.ranges import Range
from policies.rules import Distribution, Rules


def strict_rows(rows: Distribution) -> Distribution:
    """All weight on the likeliest move. Equal maxima share it, so uniform stays uniform."""
    best = rows >= rows.max(axis=-1, keepdims=True) - 1e-12
    return best / best.sum(axis=-1, keepdims=True)


class Wrapper(Policy):
    """The base of layers around one policy. It passes on every call that is not overridden.

    Args:
        policy: The policy or function to wrap. A started clone of it is `self.inner`.
    """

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
    """Always plays a policy's likeliest move.

    Args:
        policy: The policy whose chances are made all or nothing. Equal maxima share the weight.
    """

    def predict(self) -> Distribution:
        return strict_rows(np.asarray(self.inner.predict()))


class Incremented(Wrapper):
    """Plays a policy's move plus a shift: with a shift of 1, paper in place of rock.

    Args:
        policy: The policy whose moves are shifted.
        shift: What is added to each move, modulo the number of signs.
    """

    def __init__(self, policy: PolicyLike, shift: Annotated[int, Range()] = 1) -> None:
        super().__init__(policy)
        self.shift = shift

    def predict(self) -> Distribution:
        return np.roll(self.inner.predict(), self.shift)

    def predict_before_draws(self) -> Distribution:
        return np.roll(self.inner.predict_before_draws(), self.shift)


class Counter(Wrapper):
    """Runs a policy from the opponent's seat, and plays what beats it.

    Args:
        policy: The policy that the opponent is thought to be running.
    """

    def predict(self) -> Distribution:
        return np.dot(self.inner.predict(), self.rules.replies)

    def predict_before_draws(self) -> Distribution:
        return np.dot(self.inner.predict_before_draws(), self.rules.replies)

    def update(self, mine: int, theirs: int) -> None:
        self.inner.update(theirs, mine)
