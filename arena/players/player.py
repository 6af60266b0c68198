"""What the referee needs from anyone who takes a seat."""

import copy
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from arena.matches.limits import Limits
from arena.players.fingerprint import fingerprint
from arena.players.freezing import freeze
from arena.text import printable
from policies.policy import Policy
from policies.rules import Rules
from policies.seat import Seat

Mover = Callable[[int, int, int, int, float], int]
"""Gives a legal move from the step, both last moves, its own margin and its overage left."""


class Foul(Exception):
    """A break of the rules. The message is the reason for the forfeit."""


@dataclass(frozen=True)
class Chair:
    """One seat's terms in one match. `cleanup` is closed when the match ends."""

    rules: Rules
    seed: int
    limits: Limits
    cleanup: ExitStack


class Player(ABC):
    """A policy or a bot, loaded and ready for any number of matches in any process.

    `policy` is the policy behind it, if any. `forfeits` says whether its faults lose
    the match, as a bot's do, or stop the run, as a policy's do.
    """

    policy: Policy | None = None
    forfeits = True
    notes: tuple[str, ...] = ()
    """What results should say about how its file was read."""

    def __init__(self, name: str) -> None:
        self.name = printable(name)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of its code and arguments. It ignores the name, and is the same in any process."""
        return fingerprint(self.identity())

    def renamed(self, name: str) -> Self:
        """The same player under another name."""
        player = copy.copy(self)
        player.name = printable(name)
        return player

    def supports(self, signs: int) -> bool:
        """Whether it can play with that many signs."""
        return True

    def prepare(self) -> None:  # noqa: B027
        """Do our own part of the loading, before the player's clock starts."""

    @abstractmethod
    def identity(self) -> Any:
        """Everything that decides how it plays."""

    @abstractmethod
    def sit(self, chair: Chair) -> Mover:
        """Begin a match with fresh state."""

    def __repr__(self) -> str:
        return f"<Player {self.name}>"


class PolicyPlayer(Player):
    """A policy. It travels with the user's code that it needs."""

    policy: Policy

    def __init__(self, name: str, policy: Policy, *, forfeits: bool = False) -> None:
        super().__init__(name)
        self.policy = policy
        self.forfeits = forfeits
        self._frozen: bytes | None = None

    def identity(self) -> Any:
        return self.policy, self.forfeits

    def supports(self, signs: int) -> bool:
        return self.policy.supports(signs)

    def sit(self, chair: Chair) -> Mover:
        # A worker thaws the code for each seat, so its globals carry nothing between matches.
        policy = pickle.loads(self._frozen) if self._frozen else self.policy
        seat = Seat(policy, chair.rules, chair.seed)

        def move(step: int, mine: int, theirs: int, margin: int, overage: float) -> int:
            if step:
                seat.update(mine, theirs)
            return seat.move()

        return move

    def __copy__(self) -> "PolicyPlayer":
        player = PolicyPlayer(self.name, self.policy, forfeits=self.forfeits)
        player.notes = self.notes
        return player

    def __getstate__(self) -> dict[str, Any]:
        frozen = self._frozen or freeze(self.policy.clone(), self.name)
        return vars(self) | {"policy": None, "_frozen": frozen, "fingerprint": self.fingerprint}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, policy=pickle.loads(state["_frozen"]))
