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
WITHOUT_NUMPY = {
    *("__future__", "bisect", "collections", "copy", "functools", "heapq", "itertools", "math"),
    *("operator", "os", "random", "re", "secrets", "string", "time", "typing"),
}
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
    A Kaggle file is lent a generator only from the import through which it could reach it.
    """

    def __init__(self, player: Player, chair: Chair, note: Callable[[Need], None]) -> None:
        self._seed = chair.seed
        self._random: dict[str, Any] = {}
        self._bits: Any = None
        # NumPy draws normals in pairs, and keeps the spare one outside the bit generator. With
        # this in the generator's place, `get_state` and `set_state` handle the spare alone.
        self._spare = SimpleNamespace(state={"bit_generator": "", "state": "", "has_gauss": 0})
        self._numpy_errors = get_numpy_errors and list(get_numpy_errors())
        self._filters = [*player.home.warning_filters, *warnings.filters]
        self._streams = {name: getattr(sys, name) for name in STREAMS}
        if player.forfeits:
            sink = open(os.devnull, "w", encoding="utf-8", errors="ignore")  # noqa: SIM115
            chair.cleanup.enter_context(sink)
            stdin = io.TextIOWrapper(NoInput(), "utf-8")  # type: ignore[type-var]
            self._streams = {"stdin": stdin, "stdout": sink, "stderr": sink}
        if player.home.converted is None:
            self._random = private_random_functions(chair.seed)
            self._bits = np.random.MT19937(chair.seed)
        self._workspace = Workspace(player.home, chair.cleanup, note, player.is_copied)
        self._workspace.before_import = self._before_import

    def _before_import(self, package: str) -> None:
        if not self._random:
            self._random = private_random_functions(self._seed)
            vars(random).update(self._random)
        if self._bits is None and package not in WITHOUT_NUMPY:
            self._bits = np.random.MT19937(self._seed)
            self._lend_numpy()

    def _lend_numpy(self) -> None:
        bind_numpy(self._bits)
        if self._spare.state["has_gauss"]:
            NUMPY_RANDOM._bit_generator = self._spare
            NUMPY_RANDOM.set_state(self._spare.state)
            NUMPY_RANDOM._bit_generator = self._bits
        if set_numpy_errors:
            set_numpy_errors(self._numpy_errors)

    def enter(self) -> None:
        """Begin the seat's turn."""
        if self._random:
            random.__dict__.update(self._random)
        if self._bits:
            self._lend_numpy()
        sys.__dict__.update(self._streams)
        warnings.filters = self._filters
        filters_changed()
        self._workspace.enter()

    def leave(self) -> None:
        """End it."""
        self._workspace.leave()
        self._filters = warnings.filters  # type: ignore[assignment]
        if self._bits:
            self._bits, NUMPY_RANDOM._bit_generator = NUMPY_RANDOM._bit_generator, self._spare
            NUMPY_RANDOM.get_state(False)
            NUMPY_RANDOM._bit_generator = self._bits

    def run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Call the function as the seat's turn."""
        self.enter()
        try:
            return function(*arguments)
        finally:
            self.leave()
