"""OpenSpiel's bots from the International RoShamBo Programming Competition."""

import ctypes
import sys
from types import ModuleType
from typing import Any

from arena.errors import ArenaError, import_extra
from arena.players.player import Chair, Mover, Player

PREFIX = "roshambo:"
# Greenberg corrupts the heap when it is built for fewer. Stopping early changes no move.
FEWEST_THROWS = 1000


def _pyspiel() -> ModuleType:
    if sys.platform == "win32":
        raise ArenaError("the RoShamBo bots cannot be seeded on Windows; use WSL")
    return import_extra("pyspiel", "roshambo")


def roshambo_names() -> list[str]:
    """The 43 bots' player names, sorted."""
    return [PREFIX + name for name in sorted(_pyspiel().roshambo_bot_names())]


class RoShamBoBot(Player):
    """One of the 43 bots."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._bot = name.removeprefix(PREFIX)

    def identity(self) -> Any:
        return PREFIX, self._bot, _pyspiel(), RoShamBoBot

    def supports(self, signs: int) -> bool:
        return signs == 3

    def prepare(self) -> None:
        _pyspiel()

    def sit(self, chair: Chair) -> Mover:
        # They draw from C's `random()`, to which the seeds 0 and 1 are the same.
        ctypes.CDLL(None).srandom(chair.seed % (2**31 - 2) + 1)
        throws = max(FEWEST_THROWS, chair.rules.rounds)
        game = _pyspiel().load_game(
            f"repeated_game(stage_game=matrix_rps(),num_repetitions={throws})"
        )
        # The game is symmetric, so each bot sees a game of its own from seat 0.
        state = game.new_initial_state()
        bot = _pyspiel().make_roshambo_bot(0, self._bot, throws)

        def move(step: int, mine: int, theirs: int, margin: int, overage: float) -> int:
            if step:
                state.apply_actions([mine, theirs])
            return bot.step(state)

        return move
