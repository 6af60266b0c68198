"""The policy contract, and its adapter for plain functions."""

import copy
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from policies.part import Part, readable_name
from policies.rules import Distribution, Rules

SPARE_DRAWS = 7


class PolicyError(ValueError):
    """A policy broke the contract. The message names it, the cause and the remedy."""


Part.refusal = PolicyError


class Policy(Part):
    """Maps the history of a match to a distribution over its own next move.

    Random draws belong in `start` and `update`, so that `predict` has no side effects.
    A policy that holds others runs clones of them, so one object may be used many times.
    Set `three_signs_only` on a subclass that cannot play with 4 or 5 signs.

    >>> class Paper(Policy):
    ...     def predict(self):
    ...         return self.rules.pure[1]
    >>> paper = Paper()
    >>> paper.start(Rules(), np.random.default_rng(0))
    >>> paper.predict().tolist()
    [0.0, 1.0, 0.0]
    """

    three_signs_only = False
    # Their next move, if it is planning for a learner: losses that this foretells are no alarm.
    anticipated: Distribution | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # Inherited chances would be false for a class that plays in a way of its own.
        plain, ways = Policy.predict_before_draws, {"predict", "update", "decide"}
        nearest = next(vars(k) for k in cls.__mro__ if {*ways, plain.__name__} & {*vars(k)})
        if plain.__name__ not in nearest and cls.predict_before_draws is not plain:
            cls.predict_before_draws = plain  # type: ignore[method-assign]

    def supports(self, signs: int) -> bool:
        """Whether this policy can play with that many signs."""
        return signs == 3 or not self.three_signs_only

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        """Begin a match. Overrides call this first, then reset their own state."""
        if not self.supports(rules.signs):
            raise PolicyError(
                f"{self.label()} cannot play with {rules.signs} signs; "
                "use 3 signs or another policy"
            )
        self.rules = rules
        self.rng = rng

    def predict(self) -> Distribution:
        """The probability of playing each sign next."""
        raise NotImplementedError(f"{self.label()} needs a predict method")

    def predict_before_draws(self) -> Distribution:
        """`predict`, averaged over any draws that the last `update` made.

        It is what an onlooker who knows the policy can foresee. Overriding it is optional:
        it changes no move, and lets a measurement take out more of the luck.
        """
        return self.predict()

    def update(self, mine: int, theirs: int) -> None:
        """Learn from the moves really played, also when a higher layer overruled this one."""

    def explain(self) -> dict[str, str]:
        """What is behind the next move. Ensembles give `row`, `selector` and `fallback`."""
        return {}

    def trace_columns(self) -> dict[str, Any]:
        """Its own columns in `arena.trace` for the next move: numbers, text or distributions."""
        return {}


class FunctionPolicy(Policy):
    """A policy from a plain function.

    Args:
        function: `f(mine, theirs)`, of the two lists of moves so far. It returns a move, a
            distribution, or `None` for random play. It also gets the match's `rules` and
            `rng` if it has parameters with those names.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        wanted = inspect.signature(self.function).parameters
        self._extras = {k: v for k, v in (("rules", rules), ("rng", rng)) if k in wanted}
        self._mine: list[int] = []
        self._theirs: list[int] = []
        self._ask()

    def predict(self) -> Distribution:
        return self._next

    def update(self, mine: int, theirs: int) -> None:
        self._mine.append(mine)
        self._theirs.append(theirs)
        self._ask()

    def label(self) -> str:
        return function_label(self.function)

    def _ask(self) -> None:
        answer = self.function(self._mine, self._theirs, **self._extras)
        if answer is None:
            self._next = self.rules.equilibrium
        elif isinstance(answer, int | np.integer) and 0 <= answer < self.rules.signs:
            self._next = self.rules.pure[int(answer)]
        else:
            self._next = checked_distribution(answer, self.rules, self)


def spare_generator(rng: np.random.Generator) -> np.random.Generator:
    """Draws for `predict_before_draws`, which neither follow nor disturb the match's.

    Where no formula averages over a draw, the mean over the real one and `SPARE_DRAWS` others
    is still exact, since the real one could be any of them.
    """
    return np.random.default_rng(copy.deepcopy(rng).integers(2**63))


def function_label(function: Callable[..., Any]) -> str:
    """The name of a function, of the function in a `partial`, or of a callable object's class."""
    function = getattr(function, "func", function)
    return getattr(function, "__name__", type(function).__name__)


PolicyLike = Policy | Callable[..., Any]


def as_policy(policy: PolicyLike) -> Policy:
    """A policy from a policy, a policy class that needs no arguments, or a plain function."""
    if isinstance(policy, Policy):
        return policy
    if inspect.isclass(policy) and issubclass(policy, Policy):
        return policy()
    if callable(policy) and not inspect.isclass(policy):
        return FunctionPolicy(policy)
    raise PolicyError(
        f"{readable_name(policy)} is not a policy; subclass Policy or give a function of the moves"
    )


def started(policy: PolicyLike, rules: Rules, rng: np.random.Generator) -> Policy:
    """A clone of the policy, ready for the first round."""
    running = as_policy(policy).clone()
    running.start(rules, rng)
    return running


def checked_distribution(answer: Any, rules: Rules, author: Any) -> Distribution:
    """The answer as an array, or a `PolicyError` naming its author if it is no distribution."""
    try:
        array = np.asarray(answer, dtype=float)
        values = array.tolist()
        if array.shape == (rules.signs,) and abs(sum(values) - 1) < 1e-5 and min(values) > -1e-9:
            return array
    except (TypeError, ValueError):
        pass
    raise PolicyError(
        f"{author.label()} returned {answer!r:.60}, which is no distribution; "
        f"return {rules.signs} probabilities that sum to 1"
    )
