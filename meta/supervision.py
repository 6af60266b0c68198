"""Keeping an ensemble in play when one of its members fails or is too slow."""

import inspect
import sys
from contextvars import ContextVar
from time import perf_counter
from typing import Any

import numpy as np

from policies.famous.sharing import SharedWork, SharingPolicy
from policies.policy import PolicyError
from policies.rules import Rules

_SUPERVISION: ContextVar["Supervision | None"] = ContextVar("supervision", default=None)


class Supervision:
    """Watches every pool member that is started inside its `with` block, at any depth.

    A watched member that fails is benched. An unwatched one raises, so that a fault
    cannot hide in local runs.
    """

    def __init__(self) -> None:
        self.members: list[Member] = []
        self.endings: list[Any] = []
        """What to call after the last move, which a resting policy does not see."""

    def __enter__(self) -> "Supervision":
        self._token = _SUPERVISION.set(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _SUPERVISION.reset(self._token)

    def shed(self) -> bool:
        """Bench the slowest member. False if none is left."""
        running = [member for member in self.members if member.can_be_shed()]
        if running:
            max(running, key=lambda member: member.seconds).bench("time is running out")
        return bool(running)


def report_benching(label: str, reason: str) -> None:
    """Say on stderr, which Kaggle keeps as the agent's log, that a member has stopped."""
    print(f"rps-ensemble: benched {label}: {reason}", file=sys.stderr)


def current_supervision() -> Supervision | None:
    """The supervision whose `with` block this is, if any."""
    return _SUPERVISION.get()


class Member:
    """A policy running in a pool. Once benched, its prediction is random play.

    `shared` is the work that a famous bot may share with others, and its seat there.
    """

    def __init__(
        self,
        policy: Any,
        rules: Rules,
        rng: np.random.Generator,
        shared: tuple[SharedWork, int] | None = None,
    ) -> None:
        self.policy = policy
        self._label = policy.label()
        self.rules = rules
        self.seconds = 0.0
        self.benched = False
        self.supervision = current_supervision()
        if self.supervision:
            self.supervision.members.append(self)
        try:
            self.policy = policy.clone()
            if shared and isinstance(self.policy, SharingPolicy):
                self.policy.share(*shared)
            self.policy.start(rules, rng)
            self.prediction: Any = self.predict()
        except (Exception, SystemExit) as error:
            self.fail(error)

    def label(self) -> str:
        """The policy's short name."""
        return self._label

    def predict(self) -> Any:
        """Ask the policy for its prediction."""
        return self.policy.predict()

    def update(self, mine: int, theirs: int) -> None:
        """Tell the policy the round, and take its next prediction."""
        if self.benched:
            return
        began = perf_counter()
        try:
            self.policy.update(mine, theirs)
            self.prediction = self.predict()
        except (Exception, SystemExit) as error:
            self.fail(error)
        self.seconds += perf_counter() - began

    def can_be_shed(self) -> bool:
        """Whether benching it would save time."""
        return not self.benched

    def fail(self, error: BaseException) -> None:
        """Bench the policy for this error, or raise if nobody supervises it."""
        cause = f"{type(error).__name__}: {error}"
        if self.supervision:
            self.bench(cause)
        elif isinstance(error, PolicyError):
            raise error
        elif takes_observation(self.policy):
            raise PolicyError(
                f"{self._label} is a Kaggle agent, not a function of (mine, theirs); "
                "make a policy of it with arena.load_policy"
            ) from error
        else:
            raise PolicyError(f"{self._label} raised {cause}; fix it or leave it out") from error

    def bench(self, reason: str) -> None:
        """Stop running the policy, and say so."""
        self.benched = True
        self.prediction = self.rules.equilibrium
        report_benching(self._label, reason)


def takes_observation(policy: Any) -> bool:
    """Whether a policy, under any wrappers, is a function written for Kaggle's runner."""
    while hasattr(policy, "policy"):
        policy = policy.policy
    function = getattr(policy, "function", policy)
    if not inspect.isfunction(function):
        return False
    code = function.__code__
    first = "".join(code.co_varnames[: min(code.co_argcount, 1)]).strip("_").lower()
    return first.startswith("obs") or "lastOpponentAction" in (*code.co_names, *code.co_consts)
