"""The policy whose selector is trained, and the players made of it that write game logs."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from arena.errors import ArenaError
from arena.measuring.tuning.parts import replaced, walk
from arena.studying.lab.rows import RowFile, plain_labels
from arena.training.weights import trained_selectors, with_weights
from meta.ensemble import Ensemble
from meta.forecaster import Forecaster
from meta.mixer import Mixer
from meta.pool import RowLabel
from meta.selector import started_selector
from meta.trained import TrainedSelector
from policies.policy import Policy
from policies.rules import Distribution, Rules

Logger = Callable[[str], Policy]
"""Gives a policy that writes its game's log to that path."""


class Trainee:
    """The policy whose selector is trained. An ensemble without one is given one."""

    def __init__(self, name: str, policy: Policy) -> None:
        self.name = name
        ensembles = {place: part for place, part in walk(policy) if isinstance(part, Ensemble)}
        self.notes = []
        if ensembles and not trained_selectors(policy):
            self.notes.append(
                f"{name} holds no TrainedSelector, so its pool played under one. To use the "
                "weights, give it the selector TrainedSelector()."
            )
            policy = Ensemble(next(iter(ensembles.values())).pool, TrainedSelector())
            ensembles = {(): policy}
        # The outermost selector, and the nearest ensemble around it.
        selectors = trained_selectors(policy)
        self._place = min(selectors, key=len, default=())
        around = [place for place in ensembles if self._place[: len(place)] == place]
        if not around:
            raise ArenaError(
                f"{name} has no pool to train on; give champion, or an Ensemble of your own"
            )
        self.policy, self.pool = policy, ensembles[max(around, key=len)].pool
        self.weights: str | None = selectors[self._place].weights

    def playing(self, weights: str) -> Logger:
        """The policy itself, with these weights."""
        policy = with_weights(self.policy, weights)
        selector = trained_selectors(policy)[self._place]
        return lambda path: replaced(policy, self._place, Recorder(selector, path))

    def exploring(self, weights: str | None, sharpness: float) -> Logger:
        """Its pool under the trained selector alone, or without weights under the mixer."""
        selector = TrainedSelector(weights, sharpness) if weights else Mixer(sharpness=sharpness)
        return lambda path: Ensemble(self.pool, Recorder(selector, path))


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
