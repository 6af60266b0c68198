"""Where batches are played: on this machine's cores, or on a Dask cluster."""

import os
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from arena.errors import ArenaError, import_extra
from arena.isolation.supervisor import Played, Supervisor
from arena.isolation.worker import Batch, Failure

MAX_JOBS = 1024
CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Executor:
    """`submit` takes a batch and gives a future of its results; `slots` can run at once."""

    submit: Callable[[Batch], Any]
    slots: Callable[[], int]
    batch_seconds: float


def default_jobs() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_executor(jobs: int) -> Iterator[Executor]:
    """A thread for each job, which supervises a worker process that starts when first needed."""
    supervisors = [Supervisor() for _ in range(jobs)]
    idle: queue.LifoQueue[Supervisor] = queue.LifoQueue()
    for supervisor in supervisors:
        idle.put(supervisor)

    def play(batch: Batch) -> list[Played | Failure]:
        supervisor = idle.get()
        try:
            return supervisor.play(batch)
        finally:
            idle.put(supervisor)

    threads = ThreadPoolExecutor(jobs, "rps-supervisor")
    try:
        yield Executor(lambda batch: threads.submit(play, batch), lambda: jobs, 0.25)
    finally:
        for supervisor in supervisors:
            supervisor.stop()
        threads.shutdown(cancel_futures=True)
        for supervisor in supervisors:
            supervisor.close()


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    """Each of the cluster's threads supervises a worker process on its own machine."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ArenaError(f"no Dask scheduler answers at {address}; check the address") from error
    with client:
        slots = max(1, sum(client.nthreads().values()))
        yield Executor(
            lambda batch: client.submit(_play_on_cluster, batch, pure=False), lambda: slots, 1.0
        )


_local = threading.local()


def _play_on_cluster(batch: Batch) -> list[Played | Failure]:
    if not hasattr(_local, "supervisor"):
        _local.supervisor = Supervisor()
    return _local.supervisor.play(batch)
