"""Interrupting Python code that computes for too long."""

import _thread
import ctypes
import gc
import math
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from time import process_time, sleep
from typing import Any

WATCH_INTERVAL = 0.02
# The watching thread ends after this many looks at no work.
IDLE_LOOKS = 50


class OverLimit(BaseException):
    """Raised inside code that is over its limit. `except Exception` does not catch it."""


def interrupt_thread(thread: int) -> None:
    """Raise `OverLimit` in a thread, when it next runs Python code."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(OverLimit))


def call_within(seconds: float, function: Callable[[], Any]) -> Any:
    """Call the function, and raise `OverLimit` in it when the time is used up.

    The seconds are the processor's, so a busy machine harms nobody. Loading a library
    is not counted, since an interrupted import leaves the library broken.
    """
    dog, collecting = Watchdog.of_this_thread(), gc.isenabled()
    try:
        gc.disable()  # A full collection is everyone's cost, and not this bot's.
        dog.deadline = process_time() + seconds
        return function()
    finally:
        dog.deadline = math.inf
        if collecting:
            gc.enable()
        with dog.guard:  # An interruption that is under way arrives here, and not later.
            pass


class Watchdog:
    """Interrupts the thread that created it. A signal would reach only the main thread."""

    _local = threading.local()

    def __init__(self) -> None:
        self.guard = threading.Lock()
        self.deadline = math.inf
        self._watched, self._process, self._idle = threading.get_ident(), os.getpid(), 0
        # Unlike a `threading.Thread`, this is not taken for one that a bot has left running.
        _thread.start_new_thread(self._watch, ())

    @classmethod
    def of_this_thread(cls) -> "Watchdog":
        """The running watchdog, which is started if need be."""
        dog = getattr(cls._local, "dog", None)
        if dog and dog._process == os.getpid():  # No thread survives a fork.
            with dog.guard:
                if dog._idle < IDLE_LOOKS:
                    dog._idle = 0
                    return dog
        dog = cls._local.dog = cls()
        return dog

    def _watch(self) -> None:
        with suppress(NameError):  # A runner may empty a submission's globals when its match ends.
            while self._idle < IDLE_LOOKS:
                began = process_time()
                sleep(WATCH_INTERVAL)
                with self.guard:
                    if self.deadline == math.inf:
                        self._idle += 1
                    elif self._is_importing():
                        self.deadline += process_time() - began
                    elif process_time() > self.deadline:
                        interrupt_thread(self._watched)

    def _is_importing(self) -> bool:
        frame = sys._current_frames().get(self._watched)
        while frame and frame.f_code is not call_within.__code__:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return True
            frame = frame.f_back
        return False
