"""A checker of the policy contract, for the catalogue's policies and for your own."""

import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from policies.policy import Policy, PolicyError, PolicyLike, as_policy, checked_distribution
from policies.rules import Rules
from policies.seat import sample_move
from policies.settings import require_whole


def check_policy(policy: PolicyLike, rounds: int = 120) -> None:
    """Raise a `PolicyError`, with the cause and the remedy, if a policy breaks the contract.

    It plays a few matches, with forced moves, at every number of signs that the policy supports.

    Args:
        policy: The policy or function to check. It is cloned, and so left as it was.
        rounds: The length of each match.

    >>> check_policy(lambda mine, theirs: theirs[-1] if theirs else None, rounds=10)
    """
    require_whole("rounds", rounds)
    subject = as_policy(policy)
    supported = [signs for signs in (3, 4, 5) if subject.supports(signs)]
    if not supported:
        raise PolicyError(f"{subject.label()} supports no game; accept 3, 4 or 5 in supports")
    for signs in supported:
        _ContractTrial(subject, Rules(signs, rounds)).run()


def _global_generators() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))


class _ContractTrial:
    """The checks at one number of signs. Each compares a match with the first one."""

    def __init__(self, policy: Policy, rules: Rules) -> None:
        self.policy = policy
        self.rules = rules

    def run(self) -> None:
        python, legacy = random.getstate(), np.random.get_state()
        generators = _global_generators()
        used = self._clone()
        expected = list(self._play(used))
        # Judge the second match, since a package imported during the first may draw too.
        random.setstate(python)
        np.random.set_state(legacy)
        repeated = list(self._play(self._clone()))
        if _global_generators() != generators:
            raise self._fault(
                "used the global generator of random or numpy.random", "draw from the match's rng"
            )
        if repeated != expected:
            raise self._fault(
                "played differently from the same seed",
                "draw from self.rng alone, and keep no state in the class or in an argument",
            )
        if list(self._play(self._clone(), predictions=2)) != expected:
            raise self._fault(
                "played differently when predict was called twice a round",
                "change state and draw random numbers only in start and update",
            )
        if list(self._play(used)) != expected:
            raise self._fault(
                "played differently in its second match", "reset all of its state in start"
            )
        together = zip(self._play(self._clone()), self._play(self._clone(), seed=1), strict=True)
        if [chances for chances, _ in together] != expected:
            raise self._fault(
                "played differently while a clone was playing",
                "keep state on self, and run inner policies through started()",
            )

    def _clone(self) -> Policy:
        with self._guard("clone", "let the constructor accept the same arguments again"):
            return self.policy.clone()

    def _play(self, policy: Policy, seed: int = 0, predictions: int = 1) -> Iterator[list[float]]:
        """Each round's distribution, in a match where a higher layer often overrules it."""
        rules, table = self.rules, np.random.default_rng([seed, 1])
        with self._guard("start", "be ready for a match in which there are no moves yet"):
            policy.start(rules, np.random.default_rng(seed))
        if not hasattr(policy, "rules"):
            raise self._fault("has no rules after start", "call super().start(rules, rng) first")
        for index in range(rules.rounds):
            for _ in range(predictions):
                with self._guard(f"predict, in round {index}", "always return a distribution"):
                    chances = checked_distribution(policy.predict(), rules, policy)
            predicted = chances.tolist()
            mine = sample_move(chances, table)
            if table.random() < 0.3:
                mine = int(table.integers(rules.signs))
            # A noisy cycle, so that learners leave their random play.
            theirs = (index if table.random() < 0.7 else int(table.integers(60))) % rules.signs
            with self._guard(f"update, in round {index}", "accept any two moves, also forced ones"):
                policy.update(mine, theirs)
            yield predicted

    @contextmanager
    def _guard(self, place: str, remedy: str) -> Iterator[None]:
        if self.rules.signs != 3 and self.policy.supports(3):
            remedy = "handle rules.signs, or set three_signs_only = True"
        try:
            yield
        except PolicyError as error:
            if self.rules.signs == 3:
                raise
            raise PolicyError(f"{error} (with {self.rules.signs} signs: {remedy})") from error
        except Exception as error:
            raise self._fault(f"raised {error!r} in {place}", remedy) from error

    def _fault(self, cause: str, remedy: str) -> PolicyError:
        return PolicyError(f"{self.policy.label()} {cause} ({self.rules.signs} signs); {remedy}")
