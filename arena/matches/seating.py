"""Gives each seat its own share of what is global in a Python process."""

import builtins
import io
import logging
import os
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from arena.players.home import Need
from arena.players.player import Chair, Player
from arena.players.watching import watching
from arena.players.workspace import Workspace
from policies.script import private_random_functions

Result = TypeVar("Result")
STREAMS = ("stdin", "stdout", "stderr")
# This object is behind `np.random.seed`, `np.random.choice` and the rest.
NUMPY_RANDOM = vars(np.random.mtrand)["_rand"]
bind_numpy = vars(np.random)["set_bit_generator"]
filters_changed = vars(warnings)["_filters_mutated"]
# NumPy 2 keeps `seterr` in the context, of which each mover has its own. NumPy 1 does not.
get_numpy_errors, set_numpy_errors = map(vars(np).get, ("geterrobj", "seterrobj"))


class NoInput(io.RawIOBase):
    """A standard input that fails at once, where a real one would wait for ever."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise EOFError("it read standard input, which a bot does not have")


@contextmanager
def process_restored() -> Iterator[None]:
    """The place for seats to take turns. Afterwards the process is the caller's again."""
    streams = {name: getattr(sys, name) for name in STREAMS}
    with watching(), ExitStack() as undo:
        undo.enter_context(warnings.catch_warnings())
        undo.enter_context(np.errstate(**np.geterr()))
        undo.callback(vars(sys).update, streams)
        undo.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        undo.enter_context(_logging_restored())
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        undo.callback(bind_numpy, NUMPY_RANDOM._bit_generator)
        for module in (random, builtins, np.random.bit_generator):
            undo.callback(_restore, vars(module), dict(vars(module)))
        undo.callback(random.setstate, random.getstate())
        # NumPy seeds a bare `default_rng()` through this name. Drawing from the seat's
        # generator instead makes such a bot repeatable.
        vars(np.random.bit_generator)["randbits"] = lambda bits: random.getrandbits(bits)
        yield


@contextmanager
def _logging_restored() -> Iterator[None]:
    """Without this, a bot that adds a handler would log once more in each later match."""
    root = logging.getLogger()

    def loggers() -> list[logging.Logger]:
        everything = root, *root.manager.loggerDict.values()
        return [logger for logger in everything if isinstance(logger, logging.Logger)]

    level, disabled = root.level, root.manager.disable
    handlers = {logger: list(logger.handlers) for logger in loggers()}
    root.handlers = []
    try:
        yield
    finally:
        for logger in loggers():
            added = [h for h in logger.handlers if h not in handlers.get(logger, ())]
            for handler in added:
                if isinstance(handler, logging.StreamHandler):
                    logger.removeHandler(handler)
                    with suppress(OSError, ValueError):
                        handler.close()
        root.handlers, root.level = handlers[root], level
        logging.disable(disabled)


def _restore(namespace: dict[str, Any], saved: dict[str, Any]) -> None:
    for name in namespace.keys() - saved.keys():
        del namespace[name]
    namespace.update(saved)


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
        self._filters = list(warnings.filters)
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
