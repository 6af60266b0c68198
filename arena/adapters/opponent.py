"""An opponent that moves when asked, inside someone else's loop."""

import contextvars
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from arena.players.player import Chair, Mover, Player, PolicyPlayer
from arena.players.restoring import process_restored
from arena.players.roshambo import RoShamBoBot
from arena.running.limits import Limits
from arena.running.seating import SeatState
from policies.rules import Rules


class SteppedOpponent:
    """One match of a player, seated as the referee seats it.

    Between its moves the process is the caller's again: its generators, streams and folder.
    """

    def __init__(self, player: Player, rules: Rules, seed: int) -> None:
        player.prepare()
        self._player = player
        self._chair = Chair(rules, seed, Limits(), ExitStack())
        # Exchanging the process's state takes ten times as long as most of our own players' moves.
        self._state = None if _is_ours(player) else SeatState(player, self._chair, lambda _: None)
        self._context = contextvars.copy_context()
        self._mover: Mover | None = None

    def move(self, step: int, its_last: int, other_last: int, margin: int) -> int:
        """Its move at that step. Whatever the player raises is passed on."""
        self._mover = self._mover or self._turn(self._player.sit, self._chair)
        overage = self._chair.limits.overage_seconds
        return self._turn(self._mover, step, its_last, other_last, margin, overage)

    def close(self) -> None:
        """Free what it holds, such as its files."""
        self._turn(self._chair.cleanup.close)

    def _turn(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self._state is None:
            return function(*arguments)
        with process_restored():
            return self._state.run(self._context.run, function, *arguments)


def _is_ours(player: Player) -> bool:
    """Whether it holds none of the user's code, and so touches nothing that is global."""
    if isinstance(player, PolicyPlayer):
        return not player.snapshot.modules
    return isinstance(player, RoShamBoBot)
