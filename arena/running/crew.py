"""The workers of one machine."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from arena.running.worker import Breakdown, Worker


class Crew:
    """As many workers as there are threads calling `run` at once. One that dies is replaced."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._dismissed = False

    def run(self, batch: bytes) -> list[Any]:
        """The answers to the batch's first tasks: at least one, until the crew is dismissed."""
        # The first death may come from outside, or from a worker that had been idle too long.
        for _ in range(2):
            with self._lock:
                if self._dismissed:
                    return []
                try:
                    worker = self._idle.pop() if self._idle else Worker()
                except OSError as error:
                    return [Breakdown(f"cannot start a worker ({error}); try fewer jobs")]
                self._busy.add(worker)
            try:
                if answers := worker.run(batch):
                    return answers
            finally:
                with self._lock:
                    self._busy.remove(worker)
                    if self._dismissed or worker.cause_of_death:
                        worker.close()
                    else:
                        self._idle.append(worker)
        return [Breakdown(f"a worker {worker.cause_of_death}; if memory is short, try fewer jobs")]

    def dismiss(self) -> None:
        """End every worker. Calls of `run` return at once."""
        with self._lock:
            self._dismissed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().close()


class LocalExecutor:
    """A worker for each job, started when first needed. `ClusterExecutor` has the same methods."""

    batch_seconds = 0.25

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._crew = Crew()
        self._threads = ThreadPoolExecutor(jobs, "rps-crew")

    def slots(self) -> int:
        """How many batches can run at once."""
        return self._jobs

    def submit(self, batch: bytes) -> Future[list[Any]]:
        """Begin a batch."""
        return self._threads.submit(self._crew.run, batch)

    def results(self, future: Future[list[Any]]) -> list[Any]:
        """The answers that a finished future holds."""
        return future.result()

    def close(self) -> None:
        """End the workers, also in mid-task."""
        self._crew.dismiss()
        self._threads.shutdown(cancel_futures=True)
