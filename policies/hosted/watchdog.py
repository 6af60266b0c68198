"""Interrupting code that runs for too long or takes too much memory."""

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


def peak_megabytes() -> float:
    """The most memory that this process has held, or 0 where the system does not say."""
    if sys.platform == "win32":
        return 0.0
    import resource

    units = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / units


class Allowance:
    """The memory that one bot may take in a match, and the calls that are held to it."""

    def __init__(self, megabytes: float) -> None:
        self.megabytes_left = megabytes

    def call(self, function: Callable[[], Any], seconds: float) -> Any:
        """Call the function, and raise `OverLimit` in it when the time or the memory is used up.

        The seconds are the processor's, so a busy machine harms nobody. Loading a library
        is not counted, since an interrupted import leaves the library broken.
        """
        dog = Watchdog.of_this_thread()
        collecting = gc.isenabled()
        dog.ceiling = dog.megabytes() + self.megabytes_left
        try:
            gc.disable()  # A full collection is everyone's cost, and not this bot's.
            dog.deadline = dog.seconds() + seconds
            result = function()
        finally:
            dog.deadline = math.inf
            if collecting:
                gc.enable()
            with dog.guard:  # An interruption that is under way arrives here, and not later.
                self.megabytes_left = dog.ceiling - dog.megabytes()
        if self.megabytes_left < 0:
            raise OverLimit
        return result


class Watchdog:
    """Interrupts the thread that created it. A signal would reach only the main thread."""

    _local = threading.local()

    def __init__(self) -> None:
        self.guard = threading.Lock()
        self.deadline = self.ceiling = math.inf
        self._watched = threading.get_ident()
        self._import_seconds = self._import_megabytes = 0.0
        self._idle = 0
        self._process = os.getpid()
        # The referee replaces a worker in which a match leaves a `threading.Thread` running.
        _thread.start_new_thread(self._run, ())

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

    def seconds(self) -> float:
        """The processor time so far, without imports."""
        return process_time() - self._import_seconds

    def megabytes(self) -> float:
        """The peak of memory so far, without imports."""
        return peak_megabytes() - self._import_megabytes

    def _run(self) -> None:
        # A runner may empty a submission's globals when its match ends.
        with suppress(NameError):
            self._watch()

    def _watch(self) -> None:
        while self._idle < IDLE_LOOKS:
            seconds, megabytes = process_time(), peak_megabytes()
            sleep(WATCH_INTERVAL)
            with self.guard:
                if self.deadline == math.inf:
                    self._idle += 1
                elif self._is_importing():
                    self._import_seconds += process_time() - seconds
                    self._import_megabytes += peak_megabytes() - megabytes
                elif self.seconds() > self.deadline or self.megabytes() > self.ceiling:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(self._watched), ctypes.py_object(OverLimit)
                    )

    def _is_importing(self) -> bool:
        frame = sys._current_frames().get(self._watched)
        while frame and frame.f_code is not Allowance.call.__code__:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                return True
            frame = frame.f_back
        return False
