"""Shares out a process's growth in memory between the two seats."""

import psutil

from arena.players.limits import MEGABYTE, Limits
from arena.running.scoresheet import Scoresheet


class MemoryMeter:
    """Charges growth to the seat that has just moved.

    A reading costs several moves of a simple bot, so there is one only every few
    milliseconds until the match has grown enough for blame to matter, then one a move.
    """

    def __init__(self, limits: Limits, sheet: Scoresheet) -> None:
        self._limit = limits.memory_mb * MEGABYTE
        self._ceiling = sheet.memory_ceiling
        self._process = psutil.Process()
        self._used = [0, 0]
        self._resident = self._process.memory_info().rss
        self._ceiling[0] = self._ceiling[1] = self._resident + self._limit
        self.pause = 0.004

    def exceeded_by(self, seat: int) -> bool:
        """Take a reading, and say whether that seat is now over its limit."""
        resident = self._process.memory_info().rss
        self._used[seat] += resident - self._resident
        self._resident = resident
        for each, used in enumerate(self._used):
            self._ceiling[each] = resident + self._limit - used
        if sum(self._used) > self._limit / 8:
            self.pause = 0
        return self._used[seat] > self._limit
