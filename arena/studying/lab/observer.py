"""Taking down, round by round, all that can be seen inside a policy."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arena.errors import ArenaError
from arena.studying.lab.names import distinct
from arena.studying.lab.running import (
    Path,
    forecast_behind,
    inner_parts,
    inner_selectors,
    overall_weights,
    running_parts,
)
from meta.ensemble import Ensemble
from meta.play_for_result import PlayForResult
from meta.selector import Selector
from policies.policy import Policy, PolicyError
from policies.rules import SIGN_NAMES, Distribution

MAX_CELLS = 50_000_000
"""Rounds times rows times signs: 400 MB, or 40,000 rounds of the champion."""


class Observer:
    """Watches a started policy. The rows and selectors are those of its outermost ensemble."""

    def __init__(self, rounds: int) -> None:
        self._rounds = rounds
        self.lines: list[dict[str, Any]] = []
        self.weights: list[dict[str, float]] = []
        self.row_scores: dict[str, Distribution] = {}
        self._layer_names = _Namer(lambda part: type(part).__name__)
        self._selector_names = _Namer(_selector_name)

    def look(self, policy: Policy) -> None:
        """Take down the state behind the next move."""
        self.policy, self._parts = policy, running_parts(policy)
        if not self.lines:
            self._make_room()
        line = self._spread("play", self.policy.predict())
        if self._ensembles():
            self.plays[len(self.lines)] = self._ensemble().proposals()[1]
            selector = inner_selectors(self._ensemble())[0]
            if (forecast := forecast_behind(selector)) is not None:
                line |= self._spread("forecast", forecast)
            self._look_at_selectors(overall_weights(selector))
        decision = self.policy.explain()
        line |= {layer: decision.get(layer, "") for layer in ("row", "selector", "fallback")}
        for path, part in self._parts.items():
            for column, value in _columns(part).items():
                line |= self._spread(f"{self._layer_names.of(path, part)}.{column}", value)
        self.lines.append(line)

    def update(self, mine: int, theirs: int) -> None:
        """Tell the policy the round. An ensemble that it has let rest is told as well."""
        parts = self._parts.values()
        resting = [part for part in parts if isinstance(part, PlayForResult) and part.resting]
        self.policy.update(mine, theirs)
        for layer in resting:
            # Rewinding the generator leaves the rest of the match as it was played.
            state = layer.rng.bit_generator.state
            layer.inner.update(mine, theirs)
            layer.rng.bit_generator.state = state

    def _make_room(self) -> None:
        labels = self._ensemble().proposals()[0] if self._ensembles() else []
        self.row_names = distinct(label.name for label in labels)
        shape = (self._rounds, len(labels), self.policy.rules.signs)
        if np.prod(shape) > MAX_CELLS:
            raise ArenaError(
                f"a trace of {len(labels):,} rows has at most {MAX_CELLS // np.prod(shape[1:]):,} "
                f"rounds, not {self._rounds:,}; trace a shorter match"
            )
        self.plays = np.zeros(shape)

    def _ensembles(self) -> list[Ensemble]:
        return [part for part in self._parts.values() if isinstance(part, Ensemble)]

    def _ensemble(self) -> Ensemble:
        return self._ensembles()[0]

    def _look_at_selectors(self, weights: dict[int, float]) -> None:
        named = {}
        for path, part in self._parts.items():
            if id(part) not in weights:
                continue
            name = self._selector_names.of(path, part)
            named[name] = weights[id(part)]
            if (scores := part.row_scores()) is None:
                continue
            if np.shape(scores) != (len(self.row_names),):
                if part.labels is not self._ensemble().proposals()[0]:
                    continue  # Its parent gave it other rows than the pool's.
                raise PolicyError(f"{name}.row_scores must give one number for each row, or None")
            if name not in self.row_scores:
                self.row_scores[name] = np.full(self.plays.shape[:2], np.nan)
            self.row_scores[name][len(self.lines)] = scores
        self.weights.append(named)

    def _spread(self, name: str, value: Any) -> dict[str, Any]:
        """A value as columns: one, or one for each sign, or one for each item."""
        if value is None or isinstance(value, str):
            return {name: value}
        array = np.asarray(value)
        if array.ndim > 1 or array.dtype.kind not in "biufU":
            raise PolicyError(
                f"the trace column {name} holds {value!r:.40}; "
                "give a number, a truth value, text, or a flat list of those"
            )
        if array.ndim == 0:
            return {name: array.item()}
        keys = SIGN_NAMES if len(array) == self.policy.rules.signs else range(len(array))
        return {f"{name}.{key}": item for key, item in zip(keys, array.tolist(), strict=False)}


def _columns(part: Any) -> dict[str, Any]:
    # A source has no such method, unless its author adds one.
    columns = part.trace_columns() if hasattr(part, "trace_columns") else {}
    if not isinstance(columns, dict):
        raise PolicyError(
            f"{type(part).__name__}.trace_columns returned {columns!r:.40}; "
            "return a dict from each column's name to its value"
        )
    return columns


def _selector_name(selector: Selector) -> str:
    return type(selector).__name__ if any(inner_parts(selector)) else selector.label()


class _Namer:
    """Gives the part at a place one name for the whole match, also if it is started again."""

    def __init__(self, describe: Callable[[Any], str]) -> None:
        self._describe = describe
        self._names: dict[tuple[Path, type], str] = {}

    def of(self, path: Path, part: Any) -> str:
        if (key := (path, type(part))) not in self._names:
            self._names[key] = distinct([*self._names.values(), self._describe(part)])[-1]
        return self._names[key]
