"""The selector contract, and its adapter for plain functions."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from meta.pool import RowLabel
from meta.scoring import DecayedScores
from policies.part import Part, readable_name
from policies.policy import PolicyError, checked_distribution, function_label
from policies.ranges import Share
from policies.rules import Distribution, Rules


class Selector(Part):
    """Turns the pool's rows, a distribution over our next move each, into the one to play.

    Each round `select` is called once, then `update` with the same rows. `select` may
    draw at random. For traces it may set `leader`, the index of the row that it relied on
    most, and `last_forecast`, its chances for the opponent's move.

    >>> class Average(Selector):
    ...     def select(self, rows):
    ...         return rows.mean(axis=0)
    >>> Average().select(np.array([[1, 0, 0], [0, 1, 0]])).tolist()
    [0.5, 0.5, 0.0]
    """

    leader: int | None = None
    last_forecast: Distribution | None = None
    anticipated: Distribution | None = None  # An ensemble passes it on: see `Policy`.
    three_signs_only = False

    def supports(self, signs: int) -> bool:
        """Whether this selector can play with that many signs."""
        return signs == 3 or not self.three_signs_only

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        """Begin a match over these rows. Overrides call this first."""
        if not self.supports(rules.signs):
            raise PolicyError(
                f"{self.label()} cannot play with {rules.signs} signs; "
                "use 3 signs or another selector"
            )
        self.rules = rules
        self.rng = rng
        self.labels = labels

    def select(self, rows: Distribution) -> Distribution:
        """The probability of playing each sign next."""
        raise NotImplementedError(f"{self.label()} needs a select method")

    def select_before_draws(self, rows: Distribution) -> Distribution | None:
        """The last selection averaged over its draws, if it can tell, as for a `Policy`."""
        return None

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        """Learn from the moves really played."""

    def explain(self) -> dict[str, str]:
        """The `selector` and the `row` behind the last selection."""
        row = {} if self.leader is None else {"row": self.labels[self.leader].name}
        return {"selector": self.label(), **row}

    def trace_columns(self) -> dict[str, Any]:
        """Its own columns in `arena.trace` after `select`: numbers, text or distributions."""
        return {}

    def row_scores(self) -> Distribution | None:
        """For `arena.trace`: what it now thinks of each row, if it keeps such a figure."""
        return None

    def selector_weights(self) -> "dict[Selector, float]":
        """For `arena.trace`: the say that each selector running inside it had in `select`."""
        return {}


class FunctionSelector(Selector):
    """A selector from a plain function.

    Args:
        function: `f(rows, scores)`, of the rows and their decayed scores. It returns a row's
            index or a distribution.
        decay: What the scores are multiplied by each round.
    """

    def __init__(self, function: Callable[..., Any], decay: Share = 0.95) -> None:
        self.function = function
        self.decay = decay

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._scores = DecayedScores(len(labels), rules, rng, self.decay)

    def select(self, rows: Distribution) -> Distribution:
        answer = self.function(rows, self._scores.totals.copy())
        if isinstance(answer, int | np.integer) and 0 <= answer < len(rows):
            self.leader = int(answer)
            return rows[self.leader]
        self.leader = None
        return checked_distribution(answer, self.rules, self)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._scores.update(rows, theirs)

    def row_scores(self) -> Distribution:
        return self._scores.totals

    def label(self) -> str:
        return function_label(self.function)


SelectorLike = Selector | Callable[..., Any]


def as_selector(selector: SelectorLike) -> Selector:
    """A selector from a selector, a selector class that needs no arguments, or a function."""
    if isinstance(selector, Selector):
        return selector
    if inspect.isclass(selector) and issubclass(selector, Selector):
        return selector()
    if callable(selector) and not inspect.isclass(selector):
        return FunctionSelector(selector)
    raise PolicyError(
        f"{readable_name(selector)} is not a selector; "
        "subclass Selector or give a function f(rows, scores)"
    )


def started_selector(
    selector: SelectorLike, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]
) -> Any:
    """A clone of a selector, selector class or plain function, ready for the first round."""
    running = as_selector(selector).clone()
    running.start(rules, rng, labels)
    return running
