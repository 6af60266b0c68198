"""What a seat's process leaves for the referee, however it ends."""

import io
import mmap
import os
import pickle
from collections import defaultdict
from contextlib import suppress
from typing import Any

NO_MOVE = b"\xff"
MOVES = 8
"""Where the moves begin, after the deadline."""


class SeatRecord:
    """A file that both processes have open: the deadline, the moves, and then notes of any kind."""

    def __init__(self, file: int) -> None:
        self._file, self._size = file, os.fstat(file).st_size
        self._memory = mmap.mmap(file, 0)
        self.deadline = memoryview(self._memory)[:MOVES].cast("d")
        self.moves = memoryview(self._memory)[MOVES:]

    @staticmethod
    def blank(rounds: int) -> bytes:
        """The first content of the file."""
        return NO_MOVE * (MOVES + rounds + 1)

    def played(self) -> bytes:
        """The moves so far."""
        return self.moves.tobytes().partition(NO_MOVE)[0]

    def note(self, kind: str, value: Any) -> None:
        """Add a note, at once."""
        os.write(self._file, pickle.dumps((kind, value)))

    def notes(self) -> defaultdict[str, list[Any]]:
        """The notes of each kind, once the seat has ended."""
        os.lseek(self._file, self._size, os.SEEK_SET)
        with open(self._file, "rb", buffering=0, closefd=False) as file:
            written, found = io.BytesIO(file.readall()), defaultdict(list)
        with suppress(EOFError, pickle.UnpicklingError):  # A crash may cut the last one short.
            while True:
                kind, value = pickle.load(written)
                found[kind].append(value)
        return found
