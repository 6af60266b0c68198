"""The process in which matches are played. Its supervisor talks to it over two pipes."""

import ctypes
import mmap
import os
import pickle
import queue
import signal
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from time import perf_counter
from typing import IO, Any, NamedTuple

from arena.errors import ArenaError
from arena.players import Player
from arena.running.limits import Limits
from arena.running.referee import referee
from arena.running.scoresheet import Scoresheet
from policies.rules import Rules

PR_SET_PDEATHSIG = 1
IDLE_SECONDS = 300


class Job(NamedTuple):
    """A match to play, between two players known by the keys of their pickles."""

    keys: tuple[str, str]
    rules: Rules
    seed: int
    score_only: bool


class Batch(NamedTuple):
    """Jobs to play in order. Those not begun within `seconds` are handed back."""

    jobs: list[Job]
    pickles: dict[str, bytes]
    limits: Limits
    seconds: float


class Breakdown(NamedTuple):
    """An error that stops the run."""

    message: str
    details: str = ""


def serve(sheet_path: str) -> None:
    """Play batches until the supervisor goes away.

    The answer to a batch is a match's moves and forfeits for each job played, and then
    whether this process is fit for more, or a `Breakdown`. What a seat needs is sent at once,
    as a list, so that it is known also of a match in which this process dies.
    """
    requests, answers = _take_pipes()
    batches: queue.SimpleQueue[Batch] = queue.SimpleQueue()
    _die_with_parent()
    threading.Thread(target=_listen, args=(requests, batches), daemon=True).start()
    with open(sheet_path, "r+b") as file:
        sheet = Scoresheet(mmap.mmap(file.fileno(), 0))
    # A bot's thread or finalizer can outlive its match, and with it the seat's folder.
    os.chdir(tempfile.gettempdir())
    players: dict[str, Player] = {}
    process = os.getpid()

    def answer(message: Any) -> None:
        if os.getpid() != process:
            os._exit(0)  # A bot has forked, and this is its child.
        answers.write(pickle.dumps(message))
        answers.flush()

    answer(True)
    while True:
        try:
            batch = batches.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            os._exit(0)  # On a cluster, nobody tells a worker that its run was killed.
        try:
            players.update({key: _unpickled(data) for key, data in batch.pickles.items()})
            answer(_play(batch, players, sheet, answer))
        except Exception as error:
            message = str(error) if isinstance(error, ArenaError) else f"a worker failed: {error!r}"
            answer(
                Breakdown(message, "".join(traceback.format_exception(error.__cause__ or error)))
            )


def _play(batch: Batch, players: dict[str, Player], sheet: Scoresheet, answer: Any) -> bool:
    began = perf_counter()
    threads = threading.active_count()
    for job in batch.jobs:
        pair = players[job.keys[0]], players[job.keys[1]]
        match = referee(
            pair,
            job.rules,
            job.seed,
            batch.limits,
            sheet,
            lambda *seen: answer([*seen]),
            job.score_only,
        )
        answer((match.moves, match.forfeits, match.luck))
        # A thread left running would share the next match's generators and clock.
        if threading.active_count() > threads:
            return False
        if perf_counter() - began > batch.seconds:
            break
    return True


def _unpickled(data: bytes) -> Player:
    try:
        return pickle.loads(data)
    except ImportError as error:
        raise ArenaError(f"a worker cannot load a player ({error}); install that there") from error


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes out of the bots' way, and silence output from C and subprocesses too."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    return pipes


def _die_with_parent() -> None:
    """The listener needs the interpreter's lock, which a bot stuck in C never gives up."""
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _listen(requests: IO[bytes], batches: "queue.SimpleQueue[Batch]") -> None:
    with suppress(Exception):
        while True:
            batches.put(pickle.load(requests))
    os._exit(0)
