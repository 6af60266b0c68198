"""A seat in a process of its own, which ends with the match. So does all that its player did."""

import os
import pickle
import shutil
import tempfile
import threading
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path
from time import perf_counter

import psutil

from arena.errors import ArenaError
from arena.players.folder import temporary_folder
from arena.players.limits import MEGABYTE, Limits
from arena.players.modules import import_libraries, users_modules
from arena.players.player import Chair, Player
from arena.running.inside_seat import AS_BYTES, Terms, play, play_in_new_interpreter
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

    It is played a `move` at a time. Or it is made with an `opposite`, and the two then exchange
    their moves directly.
    """

    def __init__(self, player: Player, chair: Chair, opposite: "SeatProcess | None" = None) -> None:
        super().__init__(player)
        self._pipes: list[int] = []
        player.prepare()
        import_libraries(_wanted)
        held = ExitStack()
        held.callback(_close_all, self._pipes)
        self._release = weakref.finalize(self, _release, held, os.getpid())
        try:
            self._start(chair, opposite._pipes if opposite else self._new_pipes(), held)
        except OSError as error:
            self._release()
            raise ArenaError(
                f"cannot start a process for {player.name} ({error.strerror}); "
                "free some memory, or try fewer jobs"
            ) from error

    def _new_pipes(self) -> list[int]:
        (theirs, to_seat), (from_seat, mine) = os.pipe(), os.pipe()
        self._pipes += from_seat, to_seat
        return [theirs, mine]

    def _start(self, chair: Chair, pipes: list[int], held: ExitStack) -> None:
        held.callback(_close_all, pipes)
        ceiling = psutil.Process().memory_info().rss + chair.limits.memory_mb * MEGABYTE
        terms = Terms(self.player, chair, temporary_folder(), ceiling, users_modules())
        held.callback(shutil.rmtree, terms.folder, ignore_errors=True)
        file = held.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        file.write(SeatRecord.blank(chair.rules.rounds))
        self._record = record = SeatRecord(file.fileno())
        record.deadline[0] = perf_counter() + STARTING_SECONDS
        theirs, mine = pipes
        if CAN_FORK:
            self._child = forked(lambda: play(terms, record, theirs, mine), self._pipes)
        else:
            Path(terms.folder, "terms").write_bytes(pickle.dumps(terms))
            process = new_interpreter(play_in_new_interpreter, terms.folder, theirs, mine, file)
            self._child = Child(process.pid, process.wait)
        held.callback(self._child.close)
        _close_all(pipes)
        watched = self._child, record, ceiling, chair.limits
        threading.Thread(target=_watch, args=watched, daemon=True).start()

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
