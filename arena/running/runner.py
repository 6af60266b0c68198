"""Plays many matches at once, each in a supervised worker."""

import hashlib
import pickle
import queue
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

from arena.errors import ArenaError
from arena.players import Player
from arena.players.home import Need
from arena.running.cluster import ClusterExecutor
from arena.running.executor import Executor, LocalExecutor, default_jobs
from arena.running.limits import Limits
from arena.running.match import Match
from arena.running.referee import check_playable, policy_failure
from arena.running.supervisor import Played
from arena.running.worker import Batch, Breakdown, Job
from policies.rules import Rules

BATCH_SIZE = 32
MAX_JOBS = 1024
WAKE_SECONDS = 1


@dataclass(frozen=True)
class Fixture:
    """A match to be played. `first` takes seat 0. Playing it adds to each seat's `needs`.

    With `score_only`, it ends as soon as the winner is certain.
    """

    first: Player
    second: Player
    rules: Rules
    seed: int
    needs: tuple[set[Need], set[Need]] = field(default_factory=lambda: (set(), set()))
    score_only: bool = False


def run_fixtures(
    fixtures: Iterable[Fixture],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    limits: Limits = Limits(),  # noqa: B008
) -> Generator[tuple[int, Match], None, None]:
    """Play the fixtures, and yield each one's index and match as they finish.

    They are played by `jobs` worker processes (one a core by default), or on the Dask
    cluster whose scheduler is at `scheduler`, with the same results. A bot that hangs,
    crashes or exceeds `limits` forfeits that match alone; a policy's fault raises
    `ArenaError`. Fixtures are read only a little ahead, so they may be endless. Closing
    the generator ends the workers.
    """
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise ArenaError(f"jobs must be from 1 to {MAX_JOBS}, not {jobs}")
    executor = ClusterExecutor(scheduler) if scheduler else LocalExecutor(jobs or default_jobs())
    with closing(executor):
        yield from _dispatch(fixtures, executor, limits)


def _dispatch(
    fixtures: Iterable[Fixture], executor: Executor, limits: Limits
) -> Generator[tuple[int, Match], None, None]:
    unread = enumerate(fixtures)
    waiting: deque[tuple[int, Fixture]] = deque()
    running: dict[Any, list[tuple[int, Fixture]]] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    packer = _Packer(limits, executor.batch_seconds)
    while True:
        # Two batches a slot keep the workers busy while the caller handles results.
        while len(running) < (room := 2 * executor.slots()):
            waiting += islice(unread, max(0, room * BATCH_SIZE - len(waiting)))
            if not waiting:
                break
            # Batches shrink towards the end, so that the workers finish together.
            taken = [waiting.popleft() for _ in range(min(BATCH_SIZE, len(waiting) // room or 1))]
            future = executor.submit(packer.batch(taken))
            running[future] = taken
            future.add_done_callback(finished.put)
        if not running:
            return
        try:
            future = finished.get(timeout=WAKE_SECONDS)
        except queue.Empty:
            continue  # To `slots`, which raises if a cluster has lost all its workers.
        taken, results = running.pop(future), executor.results(future)
        waiting.extendleft(reversed(taken[len(results) :]))
        for (index, fixture), result in zip(taken, results, strict=False):
            yield index, _match(fixture, result)


class _Packer:
    """Turns fixtures into batches, pickling each player once."""

    def __init__(self, limits: Limits, seconds: float) -> None:
        self._limits = limits
        self._seconds = seconds
        self._packed: WeakKeyDictionary[Player, tuple[str, bytes]] = WeakKeyDictionary()

    def batch(self, fixtures: list[tuple[int, Fixture]]) -> Batch:
        jobs: list[Job] = []
        pickles: dict[str, bytes] = {}
        for _, fixture in fixtures:
            check_playable((fixture.first, fixture.second), fixture.rules)
            first, second = self._pack(fixture.first), self._pack(fixture.second)
            pickles.update([first, second])
            jobs.append(Job((first[0], second[0]), fixture.rules, fixture.seed, fixture.score_only))
        return Batch(jobs, pickles, self._limits, self._seconds)

    def _pack(self, player: Player) -> tuple[str, bytes]:
        if player not in self._packed:
            data = pickle.dumps(player)
            self._packed[player] = hashlib.sha256(data).hexdigest(), data
        return self._packed[player]


def _match(fixture: Fixture, result: Played | Breakdown) -> Match:
    if isinstance(result, Breakdown):
        # The cause keeps the worker's traceback for whoever debugs in Python.
        raise ArenaError(result.message) from RuntimeError(result.details)
    moves, forfeits, luck, needs = result
    for seat, need in needs:
        fixture.needs[seat].add(need)
    players = fixture.first, fixture.second
    for forfeit in forfeits:
        if not players[forfeit.seat].forfeits:
            raise policy_failure(players[forfeit.seat].name, forfeit.step, forfeit.reason)
    names = players[0].name, players[1].name
    return Match(names, fixture.rules, fixture.seed, moves, forfeits, luck=luck)
