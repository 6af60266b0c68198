"""The one way to run tasks on every core, or on a cluster."""

import os
import pickle
import queue
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from itertools import islice
from typing import Any, TypeVar

from arena.errors import ArenaError
from arena.running.cluster import ClusterExecutor
from arena.running.crew import LocalExecutor
from arena.running.worker import Breakdown, Parcel

BATCH_SIZE = 32
MAX_JOBS = 1024
WAKE_SECONDS = 1

Answer = TypeVar("Answer")
Arguments = tuple[Any, ...]


def checked_jobs(jobs: int | None) -> int:
    """The number of workers that the user asked for, or else one for each core that we may use."""
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise ArenaError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return jobs or cores or 1


def in_workers(
    work: Callable[[Any, Any], Answer],
    tasks: Iterable[Any],
    shared: Any = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Answer, None, None]:
    """`work(shared, task)` for each task, in order. `shared` is unpickled once in each worker."""
    parcel, early, due = Parcel(shared), dict[int, Answer](), 0
    calls = ((parcel, task) for task in tasks)
    # Small batches keep few answers waiting for an earlier one.
    with closing(as_finished(work, calls, jobs, scheduler, batch_size=4)) as answers:
        for index, answer in answers:
            early[index] = answer
            while due in early:
                yield early.pop(due)
                due += 1


def as_finished(
    work: Callable[..., Answer],
    tasks: Iterable[Arguments],
    jobs: int | None,
    scheduler: str | None,
    batch_size: int = BATCH_SIZE,
) -> Generator[tuple[int, Answer], None, None]:
    """Each task's index with `work(*task)`, where `work` is a function at the top of a module.

    Workers print nothing, and work in a temporary folder. An error in a task is raised here as an
    `ArenaError`. Tasks are read only a little ahead, so they may be endless. Closing the generator
    ends the workers.
    """
    jobs = checked_jobs(jobs)
    executor: Any = ClusterExecutor(scheduler) if scheduler else LocalExecutor(jobs)
    unread = enumerate(tasks)
    waiting: deque[tuple[int, Arguments]] = deque()
    running: dict[Any, list[tuple[int, Arguments]]] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    with closing(executor):
        while True:
            # Two batches a slot keep the workers busy while the caller handles answers.
            while len(running) < (room := 2 * executor.slots()):
                waiting += islice(unread, max(0, room * batch_size - len(waiting)))
                if not waiting:
                    break
                # Batches shrink towards the end, so that the workers finish together.
                size = min(batch_size, len(waiting) // room or 1)
                taken = [waiting.popleft() for _ in range(size)]
                batch = work, [task for _, task in taken], executor.batch_seconds
                future = executor.submit(pickle.dumps(batch))
                running[future] = taken
                future.add_done_callback(finished.put)
            if not running:
                return
            try:
                future = finished.get(timeout=WAKE_SECONDS)
            except queue.Empty:
                continue  # To `slots`, which raises if a cluster has lost all its workers.
            taken, answers = running.pop(future), executor.results(future)
            waiting.extendleft(reversed(taken[len(answers) :]))
            for (index, _), answer in zip(taken, answers, strict=False):
                if isinstance(answer, Breakdown):
                    # The cause keeps the worker's traceback for whoever debugs in Python.
                    raise ArenaError(answer.message) from RuntimeError(answer.details)
                yield index, answer
