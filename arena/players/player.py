"""What the referee needs from anyone who takes a seat."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from arena.errors import ArenaError
from arena.players.home import Home, named_files, outside_files
from arena.players.limits import Limits
from arena.showing.text import printable
from policies.policy import Policy
from policies.rules import Rules
from policies.script import ContestScript
from policies.seat import Seat
from userland.origins import OUR_PACKAGES
from userland.rehearsal import Mover
from userland.snapshot import Snapshot, fingerprint

HOSTED = "policies.hosted.follower"
"""The module of the class from which all other people's bots derive, as policies."""


class Foul(Exception):
    """A break of the rules. The message is the reason for the forfeit."""


@dataclass
class Chair:
    """One seat's terms in one match, and what its player states.

    With `score_only`, it leaves once it is certain to win. `chances` are those that each move was
    drawn from, if it states them. It is `resting` once it will play at random to a certain win.
    """

    rules: Rules
    seed: int
    limits: Limits = field(default_factory=Limits)
    score_only: bool = False
    chances: list[list[float]] = field(default_factory=list)
    resting: bool = False
    explain: Callable[[], dict[str, str]] = dict


class Player(ABC):
    """A policy or a bot, loaded and ready for any number of matches in any process.

    Attributes:
        name: What results call it.
        policy: The policy behind it, if any.
        forfeits: Whether its faults lose the match, as a bot's do, or stop the run, as a
            policy's do.
        notes: What results should say about how its file was read.
    """

    policy: Policy | None = None
    forfeits = True
    notes: tuple[str, ...] = ()
    file = ""
    """The file that it was read from, if any."""
    folders_above: tuple[str, ...] = ()
    """Those of the file or folder that it is named for, the outermost first."""
    is_ours = False
    """Whether it is made of our own code alone, which can be trusted with the process."""

    def __init__(self, name: str) -> None:
        self.name = printable(name)

    @cached_property
    def home(self) -> Home:
        """Where it finds its files and modules."""
        return Home((os.getcwd(),))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of its code and arguments. It ignores the name, and is the same in any process."""
        return fingerprint(self.identity())

    @property
    def plays_here(self) -> bool:
        """Whether it plays in the referee's process, and not in one of its own."""
        return self.is_ours

    def renamed(self, name: str) -> Self:
        """The same player under another name."""
        player = object.__new__(type(self))  # `copy.copy` would give what travels to a worker.
        vars(player).update(vars(self), name=printable(name))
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


def checked(snapshot: Snapshot, name: str) -> Snapshot:
    """The snapshot, or a refusal if it is of something that cannot be copied."""
    if snapshot.fault:
        raise ArenaError(
            f"{name} cannot be copied for a match ({snapshot.fault}); "
            "create open files, locks and the like once the match has started"
        )
    return snapshot


class ObjectPlayer(Player):
    """A player made of live objects. It travels as a snapshot, taken when first needed."""

    @cached_property
    def snapshot(self) -> Snapshot:
        """Its `identity`, with the user's code behind it."""
        return Snapshot(self.identity())

    @cached_property
    def home(self) -> Home:
        homes = [module["__home__"] for module in self.snapshot.modules if "__home__" in module]
        folders = tuple(dict.fromkeys([os.getcwd(), *(f for h in homes for f in h.folders)]))
        return Home(
            folders,
            own_folder=homes[0].own_folder if homes else "",
            path=tuple(dict.fromkeys(entry for home in homes for entry in home.path)),
            environment={key: value for h in homes for key, value in h.environment.items()},
            warning_filters=tuple(each for home in homes for each in home.warning_filters),
            numpy_errors={key: value for h in homes for key, value in h.numpy_errors.items()},
            named=named_files(self.snapshot.words, folders),
            outside=outside_files(self.snapshot.words),
        )

    def copy_in_seat(self) -> Any:
        """A copy of its `identity` that shares nothing with any other."""
        try:
            return self.snapshot.thaw_in_seat()
        except ImportError as error:
            raise ArenaError(
                f"a worker cannot load {self.name} ({error}); install that there"
            ) from error

    @cached_property
    def fingerprint(self) -> str:
        checked(self.snapshot, self.name)
        settings = self.home.environment, self.home.warning_filters, self.home.numpy_errors
        return fingerprint((self.snapshot.digest, self.forfeits, settings))

    def __getstate__(self) -> dict[str, Any]:
        """Only a seat thaws the user's code, so that none of it runs in a worker."""
        known = {"fingerprint": self.fingerprint, "home": self.home, "is_callers": False}
        return {k: v for k, v in (vars(self) | known).items() if k not in ("policy", "agent")}


class PolicyPlayer(ObjectPlayer):
    """A policy."""

    is_callers = True
    """Whether `policy` is the caller's own object, and has not travelled."""

    def __init__(self, name: str, policy: Policy, *, forfeits: bool = False) -> None:
        super().__init__(name)
        self.policy = policy
        self.forfeits = forfeits

    @cached_property
    def policy(self) -> Policy:  # type: ignore[override]
        return self.snapshot.thaw()

    @cached_property
    def is_ours(self) -> bool:  # type: ignore[override]
        snapshot = self.snapshot
        packages = {module.partition(".")[0] for module in snapshot.installed}
        is_mixed = snapshot.modules or snapshot.fault or HOSTED in snapshot.installed
        return not is_mixed and packages <= {*OUR_PACKAGES, "builtins", "copyreg", "numpy"}

    @property
    def plays_here(self) -> bool:
        is_being_written = self.is_callers and self.snapshot.modules and not self.home.own_folder
        return self.is_ours or bool(is_being_written)

    def identity(self) -> Any:
        return self.policy.clone()

    def supports(self, signs: int) -> bool:
        return self.policy.supports(signs)

    def prepare(self) -> None:
        if not self.snapshot.modules and isinstance(self.policy, ContestScript):
            with suppress(Exception):  # The seat will meet it again.
                self.policy.compiled()

    def sit(self, chair: Chair) -> Mover:
        is_as_it_is = self.plays_here or self.snapshot.fault or not self.snapshot.modules
        seat = Seat(self.policy if is_as_it_is else self.copy_in_seat(), chair.rules, chair.seed)
        hides_draws = type(seat.policy).predict_before_draws is not Policy.predict_before_draws
        chair.explain = seat.policy.explain

        def move(step: int, mine: int, theirs: int, margin: int, overage: float) -> int:
            if step:
                seat.update(mine, theirs)
            drawn = seat.move()
            chair.chances.append(
                (seat.policy.predict_before_draws() if hides_draws else seat.chances).tolist()
            )
            chair.resting = getattr(seat.policy, "resting", False) is True
            return drawn

        return move
