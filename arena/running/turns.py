"""One seat's side of a match: its moves, its clock and its faults."""

import math
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, MutableSequence
from pathlib import Path
from time import perf_counter
from typing import Any

from arena.errors import ArenaError
from arena.players.home import Need
from arena.players.player import Chair, Foul, Player
from arena.showing.text import printable
from policies.hosted.old_libraries import old_library_hint
from policies.policy import PolicyError
from userland.origins import OUR_ROOT, is_library_file

READING_SECONDS = 0.004
"""The pause between two readings of the memory, each of which costs several quick moves."""


class Seated(ABC):
    """A player in one match.

    Attributes:
        moves: Its moves. These and the rest are complete once it is closed.
        chances: Those that each move was drawn from, if it states them.
        needs: What it used outside its own code.
        fault: A bot's `Foul`, which loses its match, or an `ArenaError`, which stops the run.
    """

    def __init__(self, player: Player) -> None:
        self.player = player
        self.moves = bytearray()
        self.chances: Any = None
        self.needs: list[Need] = []
        self.fault: Exception | None = None
        self.was_killed_from_outside = False

    @abstractmethod
    def answer(self, theirs: int | None) -> int | None:
        """Its next move, given the opponent's last. `None` if it has failed, or certainly won."""

    def explain(self) -> dict[str, str]:
        """What is behind its last move, if it is a policy that plays in this process."""
        return {}

    def close(self, at_once: bool = False) -> None:  # noqa: B027
        """End its match. Unless `at_once`, it is given time to finish."""

    def move(self, theirs: int | None) -> int:
        """The same as `answer`, but its fault is raised."""
        if (move := self.answer(theirs)) is None:
            self.close()
            raise self.fault or ArenaError(f"the match of {self.player.name} is over")
        return move

    def fail(self, reason: str, cause: BaseException) -> None:
        """Record its fault at the present step."""
        name, step = self.player.name, len(self.moves)
        who = "the policy" if name == "policy" else f"the policy {name}"
        error = ArenaError(f"{who} failed at step {step}: {reason}")
        self.fault = Foul(reason) if self.player.forfeits else error
        self.fault.__cause__ = cause


def turns(
    player: Player,
    chair: Chair,
    deadline: MutableSequence[float],
    is_over_memory: Callable[[], bool] = bool,
) -> Generator[int, int, None]:
    """Yields the player's moves, and is sent the opponent's.

    While the player thinks, `deadline[0]` is the time at which it will have lost on time.
    """
    rules, limits = chair.rules, chair.limits
    payoff = rules.payoff.astype(int).tolist()
    move_seconds, overage = limits.move_seconds, limits.overage_seconds
    winning = max(rules.threshold, 1) if chair.score_only else math.inf
    next_reading = perf_counter() + READING_SECONDS
    mine = theirs = margin = 0
    for step in range(rules.rounds):
        if margin >= winning:
            is_out_of_reach = margin - winning >= rules.rounds - step and not player.forfeits
            if is_out_of_reach or chair.resting:
                return
        began = perf_counter()
        deadline[0] = began + move_seconds + overage
        if not step:
            mover = player.sit(chair)
        mine = mover(step, mine, theirs, margin, overage)
        deadline[0], now = math.inf, perf_counter()
        if now - began > move_seconds:
            overage -= now - began - move_seconds
            if overage < 0:
                raise Foul(limits.out_of_time)
        if now > next_reading:
            if is_over_memory():
                raise MemoryError
            next_reading = now + READING_SECONDS
        theirs = yield mine
        margin += payoff[mine][theirs]


def describe(error: BaseException) -> str:
    """One line on what a player did wrong, and where in its own code."""
    if isinstance(error, Foul):
        cause = f"; it {describe(error.__cause__)}" if error.__cause__ else ""
        return printable(f"{error}{cause}")
    if isinstance(error, PolicyError):
        return printable(str(error))
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    own = [place for place in places if not is_library_file(place[0])] or [
        place for place in places if not Path(place[0]).is_relative_to(OUR_ROOT / "arena")
    ]
    where = f" ({Path(own[-1][0]).name}, line {own[-1][1]})" if own else ""
    if isinstance(error, SystemExit):
        return printable(f"exited{where}")
    # Unlike `str`, this survives an exception whose own `__str__` fails.
    lines = traceback.format_exception_only(error)
    summary = next((line for line in lines if not line.startswith(" ")), lines[-1])
    return printable(f"raised {summary.strip():.200}{where}{old_library_hint(error)}")
