"""Interrupting Python code that computes for too long."""

import _thread
import ctypes
import gc
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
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


def call_within(seconds: float | None, function: Callable[[], Any]) -> Any:
    """Call the function, and raise `OverLimit` in it when the time, if any, is used up.

    The seconds are the processor's, so a busy machine harms nobody. Loading a library
    is not counted, since an interrupted import leaves the library broken.
    """
    if seconds is None:
        return function()
    dog, collecting = Watchdog.running(), gc.isenabled()
    call = WatchedCall(threading.get_ident(), process_time() + seconds)
    try:
        gc.disable()  # A full collection is everyone's cost, and not this bot's.
        dog.calls[call] = None
        return function()
    finally:
        del dog.calls[call]
        if collecting:
            gc.enable()
        with dog.guard:  # An interruption that is under way arrives here, and not later.
            pass


@dataclass(eq=False)
class WatchedCall:
    thread: int
    deadline: float


class Watchdog:
    """Interrupts each thread that is past its deadline. A signal would reach only the main one."""

    _current: Any = None

    def __init__(self) -> None:
        self.guard = threading.Lock()
        self.calls: dict[WatchedCall, None] = {}
        self._process, self._idle = os.getpid(), 0
        # Unlike a `threading.Thread`, this is not taken for one that a bot has left running.
        _thread.start_new_thread(self._watch, ())

    @classmethod
    def running(cls) -> "Watchdog":
        """This process's watchdog, which is started if need be."""
        dog = cls._current
        if dog and dog._process == os.getpid():  # No thread survives a fork.
            with dog.guard:
                if dog._idle < IDLE_LOOKS:
                    dog._idle = 0
                    return dog
        dog = cls._current = cls()
        return dog

    def _watch(self) -> None:
        with suppress(NameError):  # A runner may empty a submission's globals when its match ends.
            while self._idle < IDLE_LOOKS:
                began = process_time()
                sleep(WATCH_INTERVAL)
                with self.guard:
                    self._idle = 0 if self.calls else self._idle + 1
                    for call in self.calls.copy():
                        if _is_importing(call.thread):
                            call.deadline += process_time() - began
                        elif process_time() > call.deadline:
                            interrupt_thread(call.thread)


def _is_importing(thread: int) -> bool:
    frame = sys._current_frames().get(thread)
    while frame and frame.f_code is not call_within.__code__:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False
