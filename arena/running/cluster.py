"""Runs batches on a Dask cluster, each of whose threads supervises a worker process."""

import uuid
from contextlib import suppress
from time import monotonic
from typing import Any

from arena.errors import ArenaError, import_extra
from arena.running.crew import Crew
from arena.running.worker import Breakdown
from arena.showing.text import printable
from userland.origins import our_code

REFEREE = "arena.running.runner"
CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 120
NEXT_WORKER_SECONDS = 30
"""How long a cluster may be without workers, as while its only one is restarted."""
RECOUNT_SECONDS = 5

_crews: dict[str, Crew] = {}
"""On a cluster's machine, the workers of each run."""


def _run(run: str, code: bytes, batch: bytes) -> list[Any]:
    # Other code would give other results under the same fingerprints.
    if code != our_code(REFEREE):
        return [
            Breakdown("the cluster has another version of rps-ensemble; install this one there")
        ]
    return _crews.setdefault(run, Crew()).run(batch)


def _dismiss(run: str) -> None:
    # The dismissed crew stays, to turn away the run's batches that are still on their way.
    _crews.setdefault(run, Crew()).dismiss()


class ClusterExecutor:
    """Players travel with each batch, so the machines need no common disk."""

    batch_seconds = 1.0

    def __init__(self, address: str) -> None:
        distributed = import_extra("distributed", "cluster")
        self._address = printable(address)
        self._run = uuid.uuid4().hex
        self._slots, self._next_count = 0, 0.0
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise ArenaError(
                f"no Dask scheduler answers at {self._address}; check the address"
            ) from error

    def slots(self) -> int:
        if monotonic() > self._next_count:
            patience = NEXT_WORKER_SECONDS if self._slots else FIRST_WORKER_SECONDS
            try:
                self._client.wait_for_workers(1, timeout=patience)
                self._slots = max(1, sum(self._client.nthreads().values()))
            except TimeoutError as error:
                raise ArenaError(
                    f"the cluster at {self._address} has had no worker for {patience} s; start one "
                    "and run this again (with --store, the finished matches are kept)"
                ) from error
            except Exception as error:
                raise self._lost(error) from error
            self._next_count = monotonic() + RECOUNT_SECONDS
        return self._slots

    def submit(self, batch: bytes) -> Any:
        try:
            return self._client.submit(_run, self._run, our_code(REFEREE), batch, pure=False)
        except Exception as error:
            raise self._lost(error) from error

    def results(self, future: Any) -> list[Any]:
        while True:
            try:
                return future.result(timeout=RECOUNT_SECONDS)
            except ArenaError:
                raise
            except Exception as error:
                # A result that left with its worker is pending again, and needs another one.
                if not isinstance(error, TimeoutError) or future.status == "error":
                    raise self._lost(error) from error
            self.slots()

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(Exception):
                self._client.run(_dismiss, self._run, on_error="ignore")
        self._client.close()

    def _lost(self, error: BaseException) -> ArenaError:
        return ArenaError(
            f"the cluster at {self._address} failed ({error!r:.150}); check that its scheduler "
            "and workers are running, and that each has rps-ensemble installed"
        )
