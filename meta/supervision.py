"""Keeping an ensemble in play when one of its policies fails or is too slow."""

import sys
from contextvars import ContextVar
from time import perf_counter
from typing import Any, Self

import numpy as np

from policies.policy import Policy, PolicyError, started
from policies.rules import Rules

_SUPERVISOR: ContextVar["Supervisor | None"] = ContextVar("supervisor", default=None)


class Supervisor:
    """Watches every pool member that is started inside its `with` block, at any depth.

    A watched member that fails is benched. An unwatched one raises, so that a fault
    cannot hide in local runs.
    """

    def __init__(self) -> None:
        self.members: list[Member] = []

    def __enter__(self) -> Self:
        self._token = _SUPERVISOR.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _SUPERVISOR.reset(self._token)

    def shed(self) -> bool:
        """Bench the slowest member. False if none is left."""
        running = [member for member in self.members if not member.benched]
        if running:
            max(running, key=lambda member: member.seconds).bench("time is running out")
        return bool(running)


class Member:
    """A policy running in a pool. Once benched, its prediction is random play."""

    def __init__(self, policy: Policy, rules: Rules, rng: np.random.Generator) -> None:
        self._label = policy.label()
        self.rules = rules
        self.seconds = 0.0
        self.benched = False
        self.supervisor = _SUPERVISOR.get()
        if self.supervisor:
            self.supervisor.members.append(self)
        try:
            self.policy = started(policy, rules, rng)
            self.prediction: Any = self.policy.predict()
        except (Exception, SystemExit) as error:
            self.fail(error)

    def label(self) -> str:
        """The policy's short name."""
        return self._label

    def update(self, mine: int, theirs: int) -> None:
        """Tell the policy the round, and take its next prediction."""
        if self.benched:
            return
        began = perf_counter()
        try:
            self.policy.update(mine, theirs)
            self.prediction = self.policy.predict()
        except (Exception, SystemExit) as error:
            self.fail(error)
        self.seconds += perf_counter() - began

    def fail(self, error: BaseException) -> None:
        """Bench the policy for this error, or raise if nobody supervises it."""
        cause = f"{type(error).__name__}: {error}"
        if self.supervisor:
            self.bench(cause)
        elif isinstance(error, PolicyError):
            raise error
        else:
            raise PolicyError(f"{self._label} raised {cause}; fix it or leave it out") from error

    def bench(self, reason: str) -> None:
        """Stop running the policy, and say so."""
        self.benched = True
        self.prediction = self.rules.equilibrium
        print(f"rps-ensemble: benched {self._label}: {reason}", file=sys.stderr)
