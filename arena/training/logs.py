"""Logging the rows of a game while it is played, and reading samples from the rows of any game."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.studying.lab.rows import RowFile, plain_labels
from meta.forecaster import Forecaster
from meta.pool import RowLabel
from meta.selector import started_selector
from meta.track_records import TrackRecords
from policies.rules import Distribution, Rules

_PAYOFF = Rules().payoff.astype(np.float32)


class Sample(NamedTuple):
    """The network's inputs before a round, and the move that they then played."""

    records: Distribution
    votes: Distribution
    last_moves: Distribution
    theirs: int


class Recorder(Forecaster):
    """Stands in for a forecaster, and writes a draft of its game's rows to a new file at `path`.

    That spares computing them again. A draft is a line of JSON with the labels, and then for each
    round both moves and the rows, as 32-bit floats.
    """

    three_signs_only = True

    def __init__(self, forecaster: Forecaster, path: str) -> None:
        self.forecaster = forecaster
        self.path = path

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._inner = started_selector(self.forecaster, rules, rng, labels)
        # A policy in a pool may run from both seats. The first copy to start keeps the log.
        self._writes = not Path(self.path).exists()
        self._append(json.dumps(plain_labels(labels)).encode() + b"\n")

    def forecast(self, rows: Distribution) -> Distribution:
        return self._inner.forecast(rows)

    def reply(self, forecast: Distribution) -> Distribution:
        return self._inner.reply(forecast)

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        self._append(np.append([mine, theirs], rows).astype(np.float32).tobytes())
        self._inner.update(rows, mine, theirs)

    def _append(self, data: bytes) -> None:
        # A selector is not told when its match ends, so it cannot hold a file open.
        if self._writes:
            with open(self.path, "ab") as file:
                file.write(data)


def finish_draft(draft: Path, path: Path) -> None:
    """Turn what a `Recorder` wrote, if it ever started, into a `RowFile`."""
    head, _, data = (draft.read_bytes() if draft.exists() else b"[]").partition(b"\n")
    labels = [RowLabel(*label) for label in json.loads(head)]
    rounds = np.frombuffer(data, np.float32).reshape(-1, 2 + 3 * len(labels))
    RowFile.write(path, labels, 3, rounds[:, :2].T.astype(int).tolist(), rounds[:, 2:])
    draft.unlink(missing_ok=True)


def samples(log: RowFile, count: int, rng: np.random.Generator) -> Iterator[Sample]:
    """That many different rounds, drawn at random, in the order of play."""
    chosen = set(rng.permutation(log.rounds)[:count].tolist())
    features = TrackRecords(log.labels)
    for index, (rows, mine, theirs) in zip(range(max(chosen) + 1), log, strict=False):
        votes = rows.dot(_PAYOFF)
        if index in chosen:
            yield Sample(features.read(votes), votes, features.last_moves, theirs)
        features.update(votes, mine, theirs)
