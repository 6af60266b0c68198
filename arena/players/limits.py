"""The time and memory that a bot may use."""

import math
from dataclasses import dataclass

from arena.errors import ArenaError

MEGABYTE = 2**20


@dataclass(frozen=True)
class Limits:
    """What each player may use in one match. The times default to Kaggle's.

    Args:
        move_seconds: The time for one move.
        overage_seconds: A reserve for the match, which slower moves drain. The move that
            overdraws it forfeits.
        memory_mb: The memory that the player may take, in megabytes.
    """

    move_seconds: float = 1.0
    overage_seconds: float = 60.0
    memory_mb: int = 2048

    def __post_init__(self) -> None:
        if not 0 < self.move_seconds < math.inf:
            raise ArenaError(f"a move's time must be above 0 seconds, not {self.move_seconds}")
        if not 0 <= self.overage_seconds < math.inf:
            raise ArenaError(f"the overage must be 0 seconds or more, not {self.overage_seconds}")
        if not self.memory_mb >= 16:
            raise ArenaError(f"the memory limit must be at least 16 MB, not {self.memory_mb}")

    @property
    def out_of_time(self) -> str:
        """The reason for a forfeit on time."""
        return (
            f"ran out of time ({self.move_seconds:g} s a move "
            f"and {self.overage_seconds:g} s of overage)"
        )

    @property
    def out_of_memory(self) -> str:
        """The reason for a forfeit on memory."""
        return f"ran out of memory (the limit is {self.memory_mb} MB)"
