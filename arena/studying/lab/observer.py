"""Taking down, round by round, all that can be seen inside a policy."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from arena.errors import ArenaError
from arena.running.match import Match
from arena.studying.lab.entries import distinct
from arena.studying.lab.running import (
    Path,
    forecasting_part,
    inner_parts,
    inner_selectors,
    overall_weights,
    running_parts,
)
from meta.ensemble import Ensemble
from meta.play_for_result import PlayForResult
from meta.scoring import DecayedScores
from meta.selector import Selector
from policies.policy import Policy, PolicyError
from policies.rules import SIGN_NAMES, Distribution

if TYPE_CHECKING:
    import pandas as pd

MAX_CELLS = 50_000_000
"""Rounds times rows times signs: 400 MB, or 40,000 rounds of the champion."""

Names = dict[tuple[Path, type], str]


class Observer:
    """Watches a started policy in seat 0. Rows and selectors are its outermost ensemble's."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self._lines: list[dict[str, Any]] = []
        self._weights: list[dict[str, float]] = []
        self._row_scores: dict[str, Distribution] = {}
        self._layer_names: Names = {}
        self._selector_names: Names = {}

    def look(self, policy: Policy) -> None:
        """Take down the state behind the next move."""
        self._policy, self._parts = policy, running_parts(policy)
        ensemble = next((p for p in self._parts.values() if isinstance(p, Ensemble)), None)
        if not self._lines:
            self._make_room([label.name for label in ensemble.proposals()[0]] if ensemble else [])
        line = self._spread("play", policy.predict())
        if ensemble:
            labels, self._plays[len(self._lines)] = ensemble.proposals()
            selector = inner_selectors(ensemble)[0]
            if forecaster := forecasting_part(selector):
                line |= self._spread("forecast", forecaster.last_forecast)
            self._look_at_selectors(overall_weights(selector), labels)
        decision = self._policy.explain()
        line |= {layer: decision.get(layer, "") for layer in ("row", "selector", "fallback")}
        for path, part in self._parts.items():
            for column, value in _columns(part).items():
                name = _named(self._layer_names, path, part, lambda each: type(each).__name__)
                line |= self._spread(f"{name}.{column}", value)
        self._lines.append(line)

    def update(self, mine: int, theirs: int) -> None:
        """Tell the policy the round. An ensemble that it has let rest is told as well."""
        parts = self._parts.values()
        resting = [part for part in parts if isinstance(part, PlayForResult) and part.resting]
        self._policy.update(mine, theirs)
        for layer in resting:
            # Rewinding the generator leaves the rest of the match as it was played.
            state = layer.rng.bit_generator.state
            layer.inner.update(mine, theirs)
            layer.rng.bit_generator.state = state

    def tables(self, decay: float) -> dict[str, "pd.DataFrame"]:
        """The tables of a `Trace`."""
        import pandas as pd

        match, rounds = self._match, self._match.rounds
        index = pd.RangeIndex(1, rounds + 1, name="round")
        rows = pd.Index(self._row_names, name="row")
        mine, theirs = (list(moves) for moves in match.moves)
        played = {"mine": mine, "theirs": theirs, "payoff": match.payoffs}
        played["margin"] = match.payoffs.cumsum()
        scores = DecayedScores(len(rows), match.rules, np.random.default_rng(0), decay)
        before = np.empty((rounds, len(rows)))
        for totals, plays, move in zip(before, self._plays, theirs, strict=True):
            totals[:] = scores.totals
            scores.update(plays, move)
        pairs = pd.MultiIndex.from_product
        by_sign = pairs([rows, SIGN_NAMES[: match.rules.signs]], names=["row", "sign"])
        by_selector = pairs([list(self._row_scores), rows], names=["selector", "row"])
        own_scores = np.hstack([np.empty((rounds, 0)), *self._row_scores.values()])
        return {
            "rounds": pd.DataFrame(played, index).join(pd.DataFrame(self._lines, index)),
            "weights": pd.DataFrame(self._weights or None, index).rename_axis(columns="selector"),
            "scores": pd.DataFrame(before, index, rows),
            "plays": pd.DataFrame(self._plays.reshape(rounds, -1), index, by_sign),
            "selector_scores": pd.DataFrame(own_scores, index, by_selector),
        }

    def _make_room(self, rows: list[str]) -> None:
        rounds, signs = self._match.rounds, self._match.rules.signs
        if rounds * len(rows) * signs > MAX_CELLS:
            raise ArenaError(
                f"a trace of {len(rows):,} rows has at most {MAX_CELLS // (len(rows) * signs):,} "
                f"rounds, not {rounds:,}; trace a shorter match"
            )
        self._row_names, self._plays = distinct(rows), np.zeros((rounds, len(rows), signs))

    def _look_at_selectors(self, weights: dict[int, float], labels: object) -> None:
        named = {}
        for path, part in self._parts.items():
            if id(part) not in weights:
                continue
            name = _named(self._selector_names, path, part, _selector_name)
            named[name] = weights[id(part)]
            if (scores := part.row_scores()) is None:
                continue
            if np.shape(scores) != (len(self._row_names),):
                if part.labels is not labels:
                    continue  # Its parent gave it other rows than the pool's.
                raise PolicyError(f"{name}.row_scores must give one number for each row, or None")
            if name not in self._row_scores:
                self._row_scores[name] = np.full(self._plays.shape[:2], np.nan)
            self._row_scores[name][len(self._lines)] = scores
        self._weights.append(named)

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
        keys = SIGN_NAMES if len(array) == self._policy.rules.signs else range(len(array))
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


def _named(names: Names, path: Path, part: Any, describe: Callable[[Any], str]) -> str:
    """The part at a place has one name for the whole match, also if it is started again."""
    if (key := (path, type(part))) not in names:
        names[key] = distinct([*names.values(), describe(part)])[-1]
    return names[key]
