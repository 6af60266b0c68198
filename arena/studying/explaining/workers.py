"""Studying on all cores, in processes that a suspect may crash or hang without harm."""

import faulthandler
import os
import signal
import tempfile
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from time import monotonic
from typing import Any, ClassVar, TypeVar

from arena.errors import ArenaError
from arena.running.executor import default_jobs
from arena.running.runner import MAX_JOBS
from arena.studying.explaining.candidates import Candidates

# Generous, since a first move may import a large library.
MOVE_SECONDS = 30.0
ENVIRONMENT = {
    # A user's `random.py` in the working folder must not hide Python's.
    "PYTHONSAFEPATH": "1",
    "PYTHONHASHSEED": "0",
    "MPLBACKEND": "Agg",
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")},
}

Task = TypeVar("Task")
Answer = TypeVar("Answer")


def checked_jobs(jobs: int | None) -> int:
    """The number of workers that the user asked for, or else one a core."""
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise ArenaError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    return jobs or default_jobs()


def in_workers(
    work: Callable[[Candidates, Task], Answer],
    tasks: Iterable[Task],
    candidates: Candidates,
    jobs: int,
    benched: dict[str, str],
) -> Generator[Answer, None, None]:
    """`work` on each task in turn, by `jobs` processes, of which none reads far ahead.

    A suspect that ends its process, or hangs, is put in `benched` with the reason, and the
    task is done again without it.
    """
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="rps-explain-")))
        # Only the workers read it, so the policies need not pass through a pipe.
        (folder / "candidates").write_bytes(candidates.packed())
        stack.enter_context(_environment_for_workers())
        threads = stack.enter_context(ThreadPoolExecutor(jobs))
        idle: SimpleQueue[_StudyProcess] = SimpleQueue()
        for number in range(jobs):
            idle.put(process := _StudyProcess(folder, number))
            stack.callback(process.close)

        def run(task: Task) -> Answer:
            process = idle.get()
            try:
                return process.run(work, task, benched)
            finally:
                idle.put(process)

        waiting: deque[Future[Answer]] = deque()
        for task in tasks:
            waiting.append(threads.submit(run, task))
            if len(waiting) > 4 * jobs:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


@contextmanager
def running_suspect(name: str) -> Iterator[Callable[[], None]]:
    """Take the blame for this process's end. Gives a function to call after every move."""
    if (here := _Here.current) is None:
        yield lambda: None
        return
    wound = -MOVE_SECONDS

    def still_alive() -> None:
        nonlocal wound
        # This timer is a thread of C code, so no loop or `except` of a bot's escapes it.
        if (now := monotonic()) - wound > 1:
            faulthandler.dump_traceback_later(here.seconds, exit=True, file=2)
            wound = now

    here.blame.write_text(name, encoding="utf-8")
    still_alive()
    try:
        yield still_alive
    finally:
        faulthandler.cancel_dump_traceback_later()
        here.blame.unlink()


class _StudyProcess:
    """One worker, started when needed. It has an executor to itself, so that it dies alone."""

    def __init__(self, folder: Path, number: int) -> None:
        self._folder, self._blame = folder, folder / f"blame-{number}"
        self._executor: Any = None
        self._closed = False

    def run(
        self, work: Callable[[Candidates, Task], Answer], task: Task, benched: dict[str, str]
    ) -> Answer:
        from joblib.externals.loky import ProcessPoolExecutor

        while not self._closed:
            self._executor = self._executor or ProcessPoolExecutor(1)
            place = self._folder, self._blame, MOVE_SECONDS
            try:
                return self._executor.submit(_serve, place, work, task, set(benched)).result()
            except BrokenExecutor as error:
                self._executor = None
                if not self._blame.exists():
                    raise ArenaError(
                        "a worker process ended, perhaps for lack of memory; try fewer --jobs"
                    ) from error
                benched[self._blame.read_text(encoding="utf-8")] = (
                    f"it ended the interpreter, or took over {MOVE_SECONDS:g} s for a move"
                )
                self._blame.unlink()
        raise ArenaError("the study was stopped")

    def close(self) -> None:
        self._closed = True
        if self._executor:
            self._executor.shutdown(kill_workers=True)


@dataclass(frozen=True)
class _Here:
    """What a worker process keeps between tasks."""

    current: ClassVar["_Here | None"] = None

    candidates: Candidates
    blame: Path
    seconds: float


def _serve(
    place: tuple[Path, Path, float],
    work: Callable[[Candidates, Task], Answer],
    task: Task,
    benched: set[str],
) -> Answer:
    if _Here.current is None:
        folder, blame, seconds = place
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The caller hears Ctrl-C, and ends us.
        warnings.simplefilter("ignore")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        candidates = Candidates.unpacked((folder / "candidates").read_bytes())
        if candidates.suspects:  # What a bot writes must not reach the user's folder.
            os.chdir(tempfile.mkdtemp(dir=folder))
        _Here.current = _Here(candidates, blame, seconds)
    return work(_Here.current.candidates.without(benched), task)


@contextmanager
def _environment_for_workers() -> Iterator[None]:
    before = {name: os.environ.get(name) for name in ENVIRONMENT}
    os.environ.update(ENVIRONMENT)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
