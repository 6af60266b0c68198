"""Gives each seat its own share of what is global in a Python process."""

import builtins
import io
import logging
import os
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from policies.script import private_random_functions

STREAMS = ("stdin", "stdout", "stderr")


class NoInput(io.RawIOBase):
    """A standard input that fails at once, where a real one would wait for ever."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise EOFError("it read standard input, which a bot does not have")


@contextmanager
def process_restored() -> Iterator[None]:
    """Undo, after a match, the settings that bots are known to change."""
    root = logging.getLogger()
    streams = {name: getattr(sys, name) for name in STREAMS}
    with ExitStack() as undo:
        undo.enter_context(warnings.catch_warnings())
        undo.enter_context(np.errstate(**np.geterr()))
        undo.callback(vars(sys).update, streams, path=sys.path)
        undo.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        undo.callback(logging.disable, root.manager.disable)
        undo.callback(vars(root).update, handlers=root.handlers, level=root.level)
        undo.callback(np.random.set_state, np.random.get_state(legacy=False))
        undo.callback(np.random.set_bit_generator, np.random.get_bit_generator())
        for module in (random, builtins, np.random.bit_generator):
            undo.callback(_restore, vars(module), dict(vars(module)))
        sys.path = list(sys.path)
        root.handlers = []
        # NumPy seeds a bare `default_rng()` through this name. Drawing from the seat's
        # generator instead makes such a bot repeatable.
        vars(np.random.bit_generator)["randbits"] = lambda bits: random.getrandbits(bits)
        yield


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
    bind_numpy = np.random.set_bit_generator

    def switch() -> None:
        bind_random(functions)
        bind_numpy(bits)
        bind_streams(streams)

    return switch
