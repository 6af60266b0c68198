"""Puts back what a user's code may change in the process."""

import builtins
import logging
import random
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np

from arena.players.watching import watching

STREAMS = ("stdin", "stdout", "stderr")
# This object is behind `np.random.seed`, `np.random.choice` and the rest.
NUMPY_RANDOM = vars(np.random.mtrand)["_rand"]
bind_numpy = vars(np.random)["set_bit_generator"]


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
