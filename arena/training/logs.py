"""Game logs: every row's votes in every round of one game, kept on disk while training runs."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from meta.forecaster import Forecaster
from meta.network_versions import NetworkVersion
from meta.pool import RowLabel
from meta.selector import started_selector
from policies.policy import Policy, started
from policies.rules import Distribution, Rules

# A log is a line of a 0 or a 1 for each row, which marks the counters. Each round then has
# 16-bit numbers: both moves, and each row's first two votes. The three votes sum to zero.
VOTE_SCALE = 2**15 - 1
_ALL_VOTES = np.array([[1, 0, -1], [0, 1, -1]], np.float32) / VOTE_SCALE


class Sample(NamedTuple):
    """The network's inputs before a round, and the move that they then played."""

    records: Distribution
    votes: Distribution
    last_moves: Distribution
    theirs: int


class Recorder(Forecaster):
    """Stands in for a forecaster, and writes the log of its game to a new file at `path`.

    Without a forecaster it only writes.
    """

    three_signs_only = True

    def __init__(self, forecaster: Forecaster | None, path: str) -> None:
        self.forecaster = forecaster
        self.path = path

    def start(self, rules: Rules, rng: np.random.Generator, labels: Sequence[RowLabel]) -> None:
        super().start(rules, rng, labels)
        self._inner = self.forecaster and started_selector(self.forecaster, rules, rng, labels)
        self._to_votes = rules.payoff[:, :2] * VOTE_SCALE
        # A policy in a pool may run from both seats. The first copy to start keeps the log.
        self._writes = not Path(self.path).exists()
        self._append(bytes(b"01"[bool(label.counter)] for label in labels) + b"\n")

    def forecast(self, rows: Distribution) -> Distribution:
        return self._inner.forecast(rows) if self._inner else self.rules.equilibrium

    def reply(self, forecast: Distribution) -> Distribution:
        return self._inner.reply(forecast) if self._inner else forecast

    def update(self, rows: Distribution, mine: int, theirs: int) -> None:
        votes = np.rint(rows.dot(self._to_votes)).clip(-VOTE_SCALE, VOTE_SCALE)
        self._append(np.array([mine, theirs], "<i2").tobytes() + votes.astype("<i2").tobytes())
        if self._inner:
            self._inner.update(rows, mine, theirs)

    def _append(self, data: bytes) -> None:
        # A selector is not told when its match ends, so it cannot hold a file open.
        if self._writes:
            with open(self.path, "ab") as file:
                file.write(data)


class Rerun(Policy):
    """Plays recorded `moves` again, while any `watcher` follows the match from this seat."""

    def __init__(self, moves: bytes, watcher: Policy | None = None) -> None:
        self.moves = moves
        self.watcher = watcher

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self._watcher = self.watcher and started(self.watcher, rules, rng)
        self._round = 0

    def predict(self) -> Distribution:
        return self.rules.pure[self.moves[self._round % len(self.moves)]]

    def update(self, mine: int, theirs: int) -> None:
        self._round += 1
        if self._watcher:
            self._watcher.update(mine, theirs)


class GameLog:
    """A log that a `Recorder` wrote. It is read a round at a time, and never held whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            self.rows = len(file.readline().strip())
        self._round_bytes = 4 * (self.rows + 1)
        self.rounds = max(path.stat().st_size - self.rows - 1, 0) // self._round_bytes

    def samples(
        self, count: int, rng: np.random.Generator, network: NetworkVersion
    ) -> Iterator[Sample]:
        """That many different rounds, drawn at random, in the order of play."""
        chosen = set(rng.permutation(self.rounds)[:count].tolist())
        with self.path.open("rb") as file:
            marks = file.readline().decode().strip()
            features = network.features([RowLabel("", mark == "1") for mark in marks])
            for index in range(max(chosen, default=-1) + 1):
                pairs = np.frombuffer(file.read(self._round_bytes), "<i2").reshape(-1, 2)
                mine, theirs = pairs[0].tolist()
                votes = pairs[1:].astype(np.float32).dot(_ALL_VOTES)
                if index in chosen:
                    yield Sample(features.read(votes), votes, features.last_moves, theirs)
                features.update(votes, mine, theirs)
