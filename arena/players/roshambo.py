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


def _with_own_c_generator(seed: int) -> Callable[..., Any]:
    """A caller that lends C's `random()`, from which the bots draw, to one seat."""
    library = _c_library()
    state = ctypes.create_string_buffer(128)
    # The seeds 0 and 1 are the same to glibc.
    library.setstate(library.initstate(seed % (2**31 - 2) + 1, state, len(state)))

    def call(function: Callable[..., Any], *arguments: Any) -> Any:
        # C must not be left pointing at a buffer that may be freed.
        previous = library.setstate(state)
        try:
            return function(*arguments)
        finally:
            library.setstate(previous)

    return call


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
        call = _with_own_c_generator(chair.seed)
        throws = max(FEWEST_THROWS, chair.rules.rounds)
        game = _pyspiel().load_game(
            f"repeated_game(stage_game=matrix_rps(),num_repetitions={throws})"
        )
        # The game is symmetric, so each bot sees a game of its own from seat 0.
        state = game.new_initial_state()
        bot = call(_pyspiel().make_roshambo_bot, 0, self._bot, throws)

        def move(step: int, mine: int, theirs: int, margin: int, overage: float) -> int:
            if step:
                state.apply_actions([mine, theirs])
            return call(bot.step, state)

        return move
