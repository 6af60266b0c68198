"""The time and memory that a bot may use, and the longest match."""

import math
from dataclasses import dataclass

from arena.errors import ArenaError
from policies.rules import Rules

MAX_ROUNDS = 100_000
MEGABYTE = 2**20


def make_rules(signs: int, rounds: int) -> Rules:
    """The rules that a user asks for, or an `ArenaError`."""
    try:
        rules = Rules(signs, rounds)
    except ValueError as error:
        raise ArenaError(str(error)) from error
    check_length(rules)
    return rules


def check_length(rules: Rules) -> None:
    """Refuse a match that is too long."""
    if rules.rounds > MAX_ROUNDS:
        raise ArenaError(f"a match has at most {MAX_ROUNDS:,} rounds, not {rules.rounds:,}")


@dataclass(frozen=True)
class Limits:
    """What each seat may use in one match. The times default to Kaggle's.

    A move has `move_seconds`. Overruns drain a bank of `overage_seconds`, and the move
    that overdraws it forfeits.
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
