"""What runs inside a seat's own process. It changes the process freely, and never returns."""

import gc
import io
import logging
import os
import pickle
import sys
import tempfile
import traceback
from contextlib import ExitStack, suppress
from functools import cache
from time import perf_counter
from typing import Any, NamedTuple, NoReturn

import numpy as np
import psutil

from arena.errors import ArenaError
from arena.players.generators import Generators
from arena.players.modules import hide
from arena.players.player import Chair, Player
from arena.players.watching import watcher
from arena.players.workspace import Workspace
from arena.running.seat_record import NO_MOVE, SeatRecord
from arena.running.turns import describe, turns
from userland.origins import is_users_module
from userland.processes import end_children, silence

LEAVING_SECONDS = 60
FILES = io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom
AS_BYTES = [bytes([move]) for move in range(256)]


class Terms(NamedTuple):
    """A seat's `ceiling` is the most memory that it may hold. `hidden` are the caller's modules."""

    player: Player
    chair: Chair
    folder: str
    ceiling: int
    hidden: list[str]
    generators: Generators


class NoInput(io.RawIOBase):
    """A standard input that fails at once, where a real one would wait for ever."""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        raise EOFError("it read standard input, which a bot does not have")


def play_in_new_interpreter() -> None:
    """Where there is no `fork`, the standard streams are the pipes and the record."""
    theirs, mine, file = map(os.dup, (0, 1, 2))
    silence()
    with open("terms", "rb") as terms:
        play(pickle.load(terms), SeatRecord(file), theirs, mine)


def play(terms: Terms, record: SeatRecord, theirs: int, mine: int) -> NoReturn:
    """Write each move to one pipe, and read the opponent's from the other."""
    player, chair, folder, ceiling, hidden, generators = terms
    forks: list[bool] = []
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: forks.append(True))
    with suppress(AttributeError, OSError):
        # Or each move that wakes the opponent would interrupt this seat.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    never_undone = ExitStack()
    hide(hidden, never_undone)
    modules = len(sys.modules)
    workspace = Workspace(player.home, folder, lambda need: record.note("need", need))
    try:
        moves = turns(player, chair, record.deadline, lambda: resident_bytes() > ceiling)  # type: ignore[arg-type]
        tempfile.tempdir = folder
        if player.forfeits:
            _mute()
        generators.swap()
        workspace.enter(never_undone)
        played, last = record.moves, None
        for step in range(chair.rules.rounds):
            move = moves.send(last)  # type: ignore[arg-type]
            if forks:
                break
            played[step] = move
            try:  # noqa: SIM105
                os.write(mine, AS_BYTES[move])
            except OSError:
                pass  # The opponent has left, but perhaps only after a move that we must answer.
            if (reply := os.read(theirs, 1)) in (b"", NO_MOVE):
                break
            last = reply[0]
    except StopIteration:
        pass
    except ArenaError as error:
        record.note("error", str(error))
    except BaseException as error:
        if not forks:
            reason = chair.limits.out_of_memory if type(error) is MemoryError else describe(error)
            record.note("fault", (reason, "" if player.forfeits else traceback.format_exc()))
    finally:
        if not forks:  # A bot's own child has no say.
            workspace.leave()
            _leave(chair, record, mine, modules)
            end_children()
        os._exit(0)


_process = cache(psutil.Process)


def resident_bytes() -> int:
    """The memory that this process holds."""
    return _process(os.getpid()).memory_info().rss


def _mute() -> None:
    silence()
    sys.stdin = io.TextIOWrapper(NoInput(), "utf-8")  # type: ignore[type-var]
    sys.stdout = sys.stderr = open(1, "w", encoding="utf-8", errors="ignore", closefd=False)  # noqa: SIM115
    logging.root.handlers = []


def _leave(chair: Chair, record: SeatRecord, pipe: int, modules: int) -> None:
    record.deadline[0], watcher[0] = perf_counter() + LEAVING_SECONDS, None
    if chair.chances:
        record.note("chances", np.array(chair.chances))
    record.note("left", True)
    os.close(pipe)
    if len(sys.modules) > modules:
        record.note("libraries", [n for n in list(sys.modules)[modules:] if not is_users_module(n)])
    # What the player has written to files that are still open must not be lost.
    for each in (*gc.get_objects(), sys.stdout, sys.stderr):
        if issubclass(type(each), FILES):
            with suppress(Exception):
                each.flush()
