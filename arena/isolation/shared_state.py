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
from typing import Any

import numpy as np

from arena.players.origin import is_installed, library_folders
from policies.script import private_random_functions

STREAMS = ("stdin", "stdout", "stderr")
# These swap what `np.random.seed`, `np.random.choice` and the rest draw from.
bind_numpy = vars(np.random)["set_bit_generator"]
current_numpy = vars(np.random)["get_bit_generator"]


class NoInput(io.RawIOBase):
    """A standard input that fails at once, where a real one would wait for ever."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise EOFError("it read standard input, which a bot does not have")


@contextmanager
def process_restored() -> Iterator[None]:
    """Undo, after a match, the settings that bots are known to change."""
    streams = {name: getattr(sys, name) for name in STREAMS}
    with ExitStack() as undo:
        undo.enter_context(warnings.catch_warnings())
        undo.enter_context(np.errstate(**np.geterr()))
        undo.callback(vars(sys).update, streams, path=sys.path)
        undo.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        undo.enter_context(_logging_restored())
        undo.callback(os.chdir, os.getcwd())
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        undo.callback(bind_numpy, current_numpy())
        for module in (random, builtins, np.random.bit_generator):
            undo.callback(_restore, vars(module), dict(vars(module)))
        sys.path = list(sys.path)
        # NumPy seeds a bare `default_rng()` through this name. Drawing from the seat's
        # generator instead makes such a bot repeatable.
        vars(np.random.bit_generator)["randbits"] = lambda bits: random.getrandbits(bits)
        # Finding these imports a module, which the hook below would answer by asking for them.
        library_folders()
        vars(builtins)["__import__"] = _sparing_generators(builtins.__import__)
        yield


def _sparing_generators(plain_import: Callable[..., Any]) -> Callable[..., Any]:
    """An `__import__` under which loading a library leaves the seat's generators as they were.

    Some libraries draw as they load, which only a worker's first match would see.
    """

    def sparing_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        members = getattr(sys.modules.get(name), "__dict__", None)
        is_loaded = members and all(member in members for member in fromlist or ())
        if level or is_loaded or not is_installed(name.partition(".")[0]):
            return plain_import(name, globals, locals, fromlist, level)
        with ExitStack() as undo:
            undo.callback(random.setstate, random.getstate())
            undo.callback(np.random.set_state, np.random.get_state(legacy=False))
            undo.callback(setattr, builtins, "__import__", builtins.__import__)
            vars(builtins)["__import__"] = plain_import
            return plain_import(name, globals, locals, fromlist, level)

    return sparing_import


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


def seat_switch(seed: int, silent: bool, cleanup: ExitStack) -> Callable[[], None]:
    """A function that hands the global generators and the standard streams to one seat.

    It rebinds names and copies no state, which would cost more than the rest of a move.
    """
    functions = private_random_functions(seed)
    bits = np.random.MT19937(seed)
    streams = {name: getattr(sys, name) for name in STREAMS}
    if silent:
        sink = cleanup.enter_context(open(os.devnull, "w", encoding="utf-8", errors="ignore"))  # noqa: SIM115
        streams = {"stdin": io.TextIOWrapper(NoInput(), "utf-8"), "stdout": sink, "stderr": sink}
    bind_random, bind_streams = vars(random).update, vars(sys).update

    def switch() -> None:
        bind_random(functions)
        bind_numpy(bits)
        bind_streams(streams)

    return switch
