"""Plays batches side by side on this machine."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from arena.running.supervisor import Played, WorkerKeeper
from arena.running.worker import Batch, Breakdown


class Executor(Protocol):
    """A place where batches are played. `batch_seconds` is how long one should last there."""

    batch_seconds: float

    def slots(self) -> int:
        """How many batches can run at once."""

    def submit(self, batch: Batch) -> Any:
        """A future, with `add_done_callback`."""

    def results(self, future: Any) -> list[Played | Breakdown]:
        """What a finished future holds."""

    def close(self) -> None:
        """End the workers, also in mid-match."""


def default_jobs() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Crew:
    """As many supervised workers as there are threads calling `play` at once."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[WorkerKeeper] = []
        self._busy: set[WorkerKeeper] = set()
        self._dismissed = False

    def play(self, batch: Batch) -> list[Played | Breakdown]:
        """The results of the batch's first jobs, or none once the crew is dismissed."""
        with self._lock:
            if self._dismissed:
                return []
            supervisor = self._idle.pop() if self._idle else WorkerKeeper()
            self._busy.add(supervisor)
        try:
            return supervisor.play(batch)
        finally:
            with self._lock:
                self._busy.remove(supervisor)
                self._idle.append(supervisor)
            if self._dismissed:
                self.dismiss()

    def dismiss(self) -> None:
        """End every worker. Calls of `play` return at once."""
        with self._lock:
            self._dismissed = True
            for supervisor in self._busy:
                supervisor.stop()
            while self._idle:
                self._idle.pop().close()


class LocalExecutor:
    """A worker process for each job, started when first needed."""

    batch_seconds = 0.25

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._crew = Crew()
        self._threads = ThreadPoolExecutor(jobs, "rps-supervisor")

    def slots(self) -> int:
        return self._jobs

    def submit(self, batch: Batch) -> Future[list[Played | Breakdown]]:
        return self._threads.submit(self._crew.play, batch)

    def results(self, future: Future[list[Played | Breakdown]]) -> list[Played | Breakdown]:
        return future.result()

    def close(self) -> None:
        self._crew.dismiss()
        self._threads.shutdown(cancel_futures=True)
