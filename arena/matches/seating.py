"""Gives each seat its own share of what is global in a Python process."""

import io
import os
import random
import sys
import warnings
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from arena.players.home import Need
from arena.players.player import Chair, Player
from arena.players.restoring import NUMPY_RANDOM, STREAMS, bind_numpy
from arena.players.workspace import Workspace
from policies.following.chance import private_random_functions

Result = TypeVar("Result")
filters_changed = vars(warnings)["_filters_mutated"]
# NumPy 2 keeps `seterr` in the context, of which each mover has its own. NumPy 1 does not.
get_numpy_errors, set_numpy_errors = map(vars(np).get, ("geterrobj", "seterrobj"))


class NoInput(io.RawIOBase):
    """A standard input that fails at once, where a real one would wait for ever."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise EOFError("it read standard input, which a bot does not have")


class SeatState:
    """One seat's generators, streams, warning filters and workspace.

    A turn rebinds names and copies no state, which would cost more than the rest of a move.
    """

    def __init__(self, player: Player, chair: Chair, note: Callable[[Need], None]) -> None:
        self._workspace = Workspace(player.home, chair.cleanup, note, player.is_copied)
        self._random = private_random_functions(chair.seed)
        self._bits = np.random.MT19937(chair.seed)
        # NumPy draws normals in pairs, and keeps the spare one outside the bit generator. With
        # this in the generator's place, `get_state` and `set_state` handle the spare alone.
        self._spare = SimpleNamespace(state={"bit_generator": "", "state": "", "has_gauss": 0})
        self._filters = [*player.home.warning_filters, *warnings.filters]
        self._numpy_errors = get_numpy_errors and list(get_numpy_errors())
        self._streams = {name: getattr(sys, name) for name in STREAMS}
        if player.forfeits:
            sink = open(os.devnull, "w", encoding="utf-8", errors="ignore")  # noqa: SIM115
            chair.cleanup.enter_context(sink)
            stdin = io.TextIOWrapper(NoInput(), "utf-8")  # type: ignore[type-var]
            self._streams = {"stdin": stdin, "stdout": sink, "stderr": sink}

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call the function as the seat's turn."""
        random.__dict__.update(self._random)
        sys.__dict__.update(self._streams)
        bind_numpy(self._bits)
        if self._spare.state["has_gauss"]:
            NUMPY_RANDOM._bit_generator = self._spare
            NUMPY_RANDOM.set_state(self._spare.state)
            NUMPY_RANDOM._bit_generator = self._bits
        if set_numpy_errors:
            set_numpy_errors(self._numpy_errors)
        warnings.filters = self._filters
        filters_changed()
        self._workspace.enter()
        try:
            return function(*arguments)
        finally:
            self._workspace.leave()
            self._filters = warnings.filters  # type: ignore[assignment]
            self._bits, NUMPY_RANDOM._bit_generator = NUMPY_RANDOM._bit_generator, self._spare
            NUMPY_RANDOM.get_state(False)
            NUMPY_RANDOM._bit_generator = self._bits
