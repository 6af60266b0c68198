"""Drawing the network's inputs from game logs, in a fixed amount of memory."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from arena.studying.lab.rows import RowFile
from meta.track_records import TrackRecords
from policies.rules import Distribution, Rules

BATCH = 32
# Rounds of one game are alike, so batches come from a shuffled buffer that mixes many games.
BUFFER_BYTES = 160_000_000
BUFFER_BATCHES = 128
BUFFER_GAMES = 32
# Some batches see only a few rows, so that the network also works on a user's small pool.
SMALL_POOLS = (6, 40)
SMALL_POOL_SHARE = 0.1
_PAYOFF = Rules().payoff.astype(np.float32)


class Sample(NamedTuple):
    """The network's inputs before a round, and the move that they then played."""

    records: Distribution
    votes: Distribution
    last_moves: Distribution
    theirs: int


def samples(log: RowFile, count: int, rng: np.random.Generator) -> Iterator[Sample]:
    """That many different rounds, drawn at random, in the order of play."""
    chosen = set(rng.permutation(log.rounds)[:count].tolist())
    features = TrackRecords(log.labels)
    for index, (rows, mine, theirs) in zip(range(max(chosen) + 1), log, strict=False):
        votes = rows.dot(_PAYOFF)
        if index in chosen:
            yield Sample(features.read(votes), votes, features.last_moves, theirs)
        features.update(votes, mine, theirs)


def batches(logs: Sequence[RowFile], count: int, rng: np.random.Generator) -> Iterator[list[Any]]:
    """That many batches. Each is a `Sample` whose parts are stacked along a first axis."""
    parts = [np.asarray(part) for part in next(samples(logs[0], 1, rng))]
    affordable = BUFFER_BYTES // (BATCH * sum(part.nbytes for part in parts))
    room = max(min(affordable, BUFFER_BATCHES, count), 1)
    buffer = [np.empty((room * BATCH, *part.shape), part.dtype) for part in parts]
    stream = _endless(logs, max(room * BATCH // BUFFER_GAMES, 8), rng)
    for done in range(0, count, room):
        size = min(room, count - done) * BATCH
        for slot, sample in enumerate(islice(stream, size)):
            for array, part in zip(buffer, sample, strict=True):
                array[slot] = part
        for slots in rng.permutation(size).reshape(-1, BATCH):
            records, votes, *others = (array[slots] for array in buffer)
            if rng.random() < SMALL_POOL_SHARE:
                rows = rng.permutation(votes.shape[1])[: rng.choice(SMALL_POOLS)]
                records, votes = records[..., rows], votes[:, rows]
            yield [records, votes, *others]


def _endless(logs: Sequence[RowFile], each: int, rng: np.random.Generator) -> Iterator[Sample]:
    """Samples without end, passing over the games in a new order each time."""
    while True:
        for game in rng.permutation(len(logs)):
            yield from samples(logs[game], each, rng)
