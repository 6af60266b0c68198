"""The state of a match in progress, in memory that a supervisor can share."""

from mmap import mmap

from arena.running.limits import Limits
from arena.running.match import Forfeit

NOBODY = -1
NUMBERS = 48
REASON = 1024


class Scoresheet:
    """Tells whose turn it is, so that a hang or a crash can be blamed on a seat.

    `turn[0]` is `2 * step + seat`, or `NOBODY` outside the moves of a match.
    """

    def __init__(self, buffer: bytearray | mmap) -> None:
        view = memoryview(buffer)
        self.turn = view[:8].cast("q")
        self.begun = view[8:16].cast("q")
        self.overage = view[16:32].cast("d")
        self.memory_ceiling = view[32:NUMBERS].cast("d")
        self._reason = view[NUMBERS : NUMBERS + REASON]
        self.moves = view[NUMBERS + REASON :]

    @staticmethod
    def size(rounds: int) -> int:
        """The bytes that a match of that length needs."""
        return NUMBERS + REASON + 2 * rounds

    def begin(self, limits: Limits) -> None:
        """Clear the sheet for a new match."""
        self.turn[0] = NOBODY
        self.begun[0] += 1
        self.overage[0] = self.overage[1] = limits.overage_seconds
        self.note_first_forfeit("")

    def note_first_forfeit(self, reason: str) -> None:
        """Keep seat 0's forfeit while seat 1, which may yet crash, takes the same step."""
        self._reason[:] = reason.encode(errors="replace")[:REASON].ljust(REASON)

    def forfeits_with(self, last: Forfeit) -> tuple[Forfeit, ...]:
        """The forfeits of a match that ended in this one."""
        reason = bytes(self._reason).decode(errors="ignore").rstrip()
        return (Forfeit(0, last.step, reason), last) if reason and last.seat else (last,)

    def played(self, rounds: int) -> tuple[bytes, bytes]:
        """Each seat's moves over the first rounds."""
        both = bytes(self.moves[: 2 * rounds])
        return both[0::2], both[1::2]
