"""OpenSpiel's bots from the International RoShamBo Programming Competition."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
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


@cache
def _c_library() -> ctypes.CDLL:
    library = ctypes.CDLL(None)
    library.initstate.argtypes = ctypes.c_uint, ctypes.c_void_p, ctypes.c_size_t
    library.setstate.argtypes = (ctypes.c_void_p,)
    library.initstate.restype = library.setstate.restype = ctypes.c_void_p
    return library


def _own_c_generator(chair: Chair) -> Callable[[], Any]:
    """A function that hands C's `random()`, from which the bots draw, to this seat."""
    library = _c_library()
    state = ctypes.create_string_buffer(128)
    # The seeds 0 and 1 are the same to glibc.
    previous = library.initstate(chair.seed % (2**31 - 2) + 1, state, len(state))
    # Holding the buffer here keeps it alive until C has let go of it.
    chair.cleanup.callback(lambda _: library.setstate(previous), state)
    return lambda: library.setstate(state)


class RoShamBoBot(Player):
    """One of the 43 bots, made anew for each match because `restart` leaves state behind."""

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
        take_generator = _own_c_generator(chair)
        throws = max(FEWEST_THROWS, chair.rules.rounds)
        game = _pyspiel().load_game(
            f"repeated_game(stage_game=matrix_rps(),num_repetitions={throws})"
        )
        # The game is symmetric, so each bot sees a game of its own from seat 0.
        state, bot = game.new_initial_state(), _pyspiel().make_roshambo_bot(0, self._bot, throws)

        def move(step: int, mine: int, theirs: int, margin: int, overage: float) -> int:
            if step:
                state.apply_actions([mine, theirs])
            take_generator()
            return bot.step(state)

        return move
