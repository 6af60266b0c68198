"""A seat in a process of its own, which ends with the match. So does all that its player did."""

import os
import pickle
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from time import perf_counter
from typing import Self

import psutil

from arena.errors import ArenaError
from arena.players.folder import temporary_folder
from arena.players.generators import Generators
from arena.players.limits import MEGABYTE, Limits
from arena.players.modules import import_libraries, users_modules
from arena.players.player import Chair, Player
from arena.running.inside_seat import AS_BYTES, Terms, play, play_in_new_interpreter, resident_bytes
from arena.running.seat_record import NO_MOVE, SeatRecord
from arena.running.turns import Seated
from userland.processes import Child, cause_of_death, forked, new_interpreter

CAN_FORK = hasattr(os, "fork")
STARTING_SECONDS = 300
WATCH_SECONDS = 0.05
SIGNALS_FROM_OUTSIDE = (1, 2, 9, 15)

_wanted: list[str] = []
"""The libraries that seats have had to import. Imported here, they cost later seats nothing."""


class SeatProcess(Seated):
    """A fork of this process, which is killed if it overruns its time or memory.

    Once started, it is played a `move` at a time. Or it is made with an `opposite`, and the two
    then exchange their moves directly.
    """

    def __init__(self, player: Player, chair: Chair, opposite: "SeatProcess | None" = None) -> None:
        super().__init__(player)
        self._pipes: list[int] = []
        player.prepare()
        import_libraries(_wanted)
        self._held = held = ExitStack()
        self._release = weakref.finalize(self, _release, held, os.getpid())
        self._ends: list[int] = opposite._pipes if opposite else []
        held.callback(_close_all, self._pipes)
        held.callback(_close_all, self._ends)
        with self._starting():
            if not opposite:
                (theirs, to_seat), (from_seat, mine) = os.pipe(), os.pipe()
                self._pipes += from_seat, to_seat
                self._ends += theirs, mine
            ceiling = resident_bytes() + chair.limits.memory_mb * MEGABYTE
            folder, generators = temporary_folder(), Generators(chair.seed)
            held.callback(shutil.rmtree, folder, ignore_errors=True)
            self._terms = Terms(player, chair, folder, ceiling, users_modules(), generators)
            self._file = held.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
            self._file.write(SeatRecord.blank(chair.rules.rounds))
            self._record = SeatRecord(self._file.fileno())

    def start(self) -> Self:
        """Start its process. After a fork all work is slower, so make both seats first."""
        terms, record, (theirs, mine) = self._terms, self._record, self._ends
        record.deadline[0] = perf_counter() + STARTING_SECONDS
        with self._starting():
            if CAN_FORK:
                self._child = forked(lambda: play(terms, record, theirs, mine), self._pipes)
            else:
                Path(terms.folder, "terms").write_bytes(pickle.dumps(terms))
                streams = theirs, mine, self._file
                process = new_interpreter(play_in_new_interpreter, terms.folder, *streams)
                self._child = Child(process.pid, process.wait)
        self._held.callback(self._child.close)
        _close_all(self._ends)
        watched = self._child, record, terms.ceiling, terms.chair.limits
        threading.Thread(target=_watch, args=watched, daemon=True).start()
        return self

    @contextmanager
    def _starting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._release()
            raise ArenaError(
                f"cannot start a process for {self.player.name} ({error.strerror}); "
                "free some memory, or try fewer jobs"
            ) from error

    def answer(self, theirs: int | None) -> int | None:
        if not self._pipes:
            return None
        if theirs is not None:
            self._tell(AS_BYTES[theirs])
        move = os.read(self._pipes[0], 1)
        return move[0] if move else None

    def close(self, at_once: bool = False) -> None:
        """This also ends all that it started, and removes its folder."""
        try:
            if self._release.alive and not at_once:
                self._finish()
        finally:
            self._release()

    def _tell(self, move: bytes) -> None:
        try:  # noqa: SIM105
            os.write(self._pipes[1], move)
        except OSError:
            pass  # It has died, as the next read will show.

    def _finish(self) -> None:
        if self._pipes:
            self._tell(NO_MOVE)
        status, verdict = self._child.wait(), self._child.killed_for
        self.moves[:], notes = self._record.played(), self._record.notes()
        self.chances, self.needs = next(iter(notes["chances"]), None), notes["need"]
        _wanted.extend(name for names in notes["libraries"] for name in names)
        if notes["error"]:
            self.fault = ArenaError(notes["error"][0])
        elif notes["fault"]:
            reason, details = notes["fault"][0]
            self.fail(reason, RuntimeError(details))
        elif not notes["left"]:
            self.fail(verdict or cause_of_death(status), ChildProcessError(status))
            self.was_killed_from_outside = -status in SIGNALS_FROM_OUTSIDE and not verdict


def _watch(child: Child, record: SeatRecord, ceiling: int, limits: Limits) -> None:
    with suppress(psutil.Error):
        while not child.ended.wait(WATCH_SECONDS):
            process = psutil.Process(child.pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return child.kill()  # A process that it started may be holding its pipe open.
            if perf_counter() > record.deadline[0]:
                return child.kill(limits.out_of_time)
            if process.memory_info().rss > ceiling:
                return child.kill(limits.out_of_memory)


def _close_all(pipes: list[int]) -> None:
    while pipes:
        os.close(pipes.pop())


def _release(held: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # A fork of the caller's must leave the seat alone.
        held.close()
