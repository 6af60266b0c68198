"""The pool: every candidate play of a round, as one row each."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meta.supervision import Member
from policies.famous.sharing import SharedWork
from policies.part import Part
from policies.policy import PolicyError, PolicyLike, as_policy, checked_distribution
from policies.rules import Distribution, Rules
from policies.transforms import strict_rows


class RowLabel(NamedTuple):
    """What a selector is told of a row.

    Args:
        name: The row's name in tables.
        counter: Whether it counters a policy that the opponent may be running.
    """

    name: str
    counter: bool = False


@cache
def shift_index(signs: int) -> NDArray[np.intp]:
    """`row[shift_index(signs)[shift]]` is the row incremented by `shift`."""
    return (np.arange(signs) - np.arange(signs)[:, None]) % signs


def shifted_rows(rows: Distribution) -> Distribution:
    """Each row followed by all its increments."""
    signs = rows.shape[1]
    return rows.take(shift_index(signs), axis=1).reshape(-1, signs)


def _valid_rows(answer: Any, shape: tuple[int, int], ones: Distribution) -> Distribution | None:
    """The answer as an array, if it has this shape and each line is a distribution."""
    try:
        rows = np.asarray(answer)
    except (TypeError, ValueError):
        return None
    if rows.shape != shape or rows.dtype.kind not in "biuf":
        return None
    # Finding the place of an extreme is several times as fast as `min` and `max` are.
    sums = rows.dot(ones)
    is_valid = sums.item(sums.argmin()) > 1 - 1e-4 and sums.item(sums.argmax()) < 1 + 1e-4
    return rows if is_valid and rows.item(rows.argmin()) > -1e-6 else None


class AveragedMember(Member):
    """A member that gives its chances before its own draws."""

    def predict(self) -> Distribution:
        return self.policy.predict_before_draws()


class Source(Part):
    """Gives many rows at once. Each is a distribution over our own next move.

    `start` sets `labels`, one for each row. Otherwise the contract is a policy's.
    """

    labels: list[RowLabel]

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        """Begin a match. Overrides call this first, then reset their own state."""
        self.rules = rules
        self.rng = rng

    def predict(self) -> Distribution:
        """An array with a line for each row and a column for each sign."""
        raise NotImplementedError(f"{type(self).__name__} needs a predict method")

    def update(self, mine: int, theirs: int) -> None:
        """Learn from the moves really played."""


class Variants(Source):
    """Policies expanded by the transforms: {plain, counter} x {as is, strict} x shifts.

    Each policy runs once from each seat that is wanted, and the rest is indexing. The famous
    bots of one `Variants` share much of their work, so put them together.
    Policies that cannot play with the match's number of signs are left out.

    Args:
        policies: Policies, or plain functions of the moves.
        plain: Make rows of each policy playing from our seat.
        counter: Make rows that beat each policy, were the opponent running it.
        strict: Also make each row with all its weight on its likeliest move.
        incremented: Also make each row shifted by one sign, by two, and so on.
        averaged: Average each policy's rows over its hidden draws, by `predict_before_draws`.

    >>> from meta import Ensemble, TopRows
    >>> from policies import Frequency, NGram
    >>> mine = Ensemble([Variants([Frequency(), NGram()], strict=False)], TopRows())
    """

    def __init__(
        self,
        policies: Sequence[PolicyLike],
        plain: bool = True,
        counter: bool = True,
        strict: bool = True,
        incremented: bool = True,
        averaged: bool = False,
    ) -> None:
        self.policies = policies
        self.plain = plain
        self.counter = counter
        self.strict = strict
        self.incremented = incremented
        self.averaged = averaged

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        usable = [p for p in map(as_policy, self.policies) if p.supports(rules.signs)]
        work, member = SharedWork(), AveragedMember if self.averaged else Member
        self._ours = [member(policy, rules, rng, (work, 0)) for policy in usable if self.plain]
        self._theirs = [member(policy, rules, rng, (work, 1)) for policy in usable if self.counter]
        self._members = self._ours + self._theirs
        self._ones = np.ones(rules.signs)
        labels = [RowLabel(member.label()) for member in self._ours]
        labels += [RowLabel(f"Counter({member.label()})", counter=True) for member in self._theirs]
        if self.strict:
            labels += [RowLabel(f"Strict({label.name})") for label in labels]
        shifts = range(rules.signs if self.incremented else 1)
        self.labels = [
            RowLabel(f"{label.name} +{shift}") if shift else label
            for label in labels
            for shift in shifts
        ]

    def predict(self) -> Distribution:
        rows = self._predictions()
        if self._theirs:
            rows[len(self._ours) :] = rows[len(self._ours) :].dot(self.rules.replies)
        if self.strict:
            rows = np.concatenate([rows, strict_rows(rows)])
        return shifted_rows(rows) if self.incremented else rows

    def update(self, mine: int, theirs: int) -> None:
        for member in self._ours:
            member.update(mine, theirs)
        for member in self._theirs:
            member.update(theirs, mine)

    def _predictions(self) -> Distribution:
        shape = (len(self._members), self.rules.signs)
        # Check all at once, and look for the culprit only if that fails.
        predictions = [member.prediction for member in self._members]
        if (rows := _valid_rows(predictions, shape, self._ones)) is not None:
            return rows.astype(float, copy=False)
        for member in self._members:
            try:
                checked_distribution(member.prediction, self.rules, member)
            except PolicyError as error:
                member.fail(error)
        rows = np.array([member.prediction for member in self._members], dtype=float)
        return rows.reshape(shape).clip(0)


class SourceMember(Member):
    """A source running in a pool. Once benched, all its rows are random play."""

    def __init__(self, source: Source, rules: Rules, rng: np.random.Generator) -> None:
        self.labels: list[RowLabel] = []
        self._ones = np.ones(rules.signs)
        super().__init__(source, rules, rng)
        self._has_members = bool(self.supervision and self.supervision.members[-1] is not self)

    def predict(self) -> Distribution:
        if not self.labels:
            labels = getattr(self.policy, "labels", None)
            if not isinstance(labels, Sequence) or not all(hasattr(n, "counter") for n in labels):
                raise PolicyError(f"{self.label()} needs labels; set a list of RowLabel in start")
            self.labels = list(labels)
        shape = (len(self.labels), self.rules.signs)
        if not self.labels:
            return np.empty(shape)
        answer = self.policy.predict()
        rows = answer if type(self.policy) is Variants else _valid_rows(answer, shape, self._ones)
        if rows is not None:
            return rows
        raise PolicyError(
            f"{self.label()} returned {answer!r:.60}; return a line for each of its "
            f"{shape[0]} labels, with {shape[1]} probabilities that sum to 1"
        )

    def can_be_shed(self) -> bool:
        # Its time is its members', which are shed one by one.
        return not self.benched and not self._has_members and bool(self.labels)

    def bench(self, reason: str) -> None:
        super().bench(reason)
        self.prediction = np.tile(self.rules.equilibrium, (len(self.labels), 1))


class Pool(Source):
    """Several sources as one. A policy among them gives a single row."""

    def __init__(self, sources: Sequence[Source | PolicyLike]) -> None:
        self.sources = sources

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        singles = [source for source in self.sources if not isinstance(source, Source)]
        sources: list[Source] = [Variants(singles, counter=False, strict=False, incremented=False)]
        sources += [source for source in self.sources if isinstance(source, Source)]
        members = [SourceMember(source, rules, rng) for source in sources]
        self._running = [member for member in members if member.labels]
        self.labels = [label for member in members for label in member.labels]
        if not self.labels:
            self.labels = [RowLabel("Random")]

    def predict(self) -> Distribution:
        if not self._running:
            return self.rules.equilibrium[None]
        return np.concatenate([member.prediction for member in self._running])

    def update(self, mine: int, theirs: int) -> None:
        for member in self._running:
            member.update(mine, theirs)
