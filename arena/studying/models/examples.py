"""Arrays to fit a model on, read from the rows of recorded matches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.studying.lab.rows import RowFile, blamed
from meta.models.features import (
    ROUND_FEATURES,
    FeatureFunction,
    FeatureReader,
    round_features,
    row_features,
    row_outcomes,
)
from meta.track_records import RECORD_FEATURES

DEFAULT_NUMBERS = 40_000_000
"""What `X` holds at most by default: 160 MB."""
NO_CLASS = -100
"""Fills up the sequences of short matches. PyTorch's losses pass over it."""
ROWS_A_ROUND = 16
"""A round's rows are alike, but drawing several spares computing every round's features."""
NAMES: dict[Any, Sequence[str]] = {row_features: RECORD_FEATURES, round_features: ROUND_FEATURES}

Draw = dict[int, NDArray[np.int64]]
"""For some rounds of one side of a match, some of their rows."""


@dataclass(frozen=True, repr=False, eq=False)
class Examples:
    """What `Dataset.flat` and `Dataset.sequences` give. Each array has an item for each example.

    Attributes:
        X: The features, along the last axis, as they stood before the round.
        y: The class to fit: their move, or with a line for each row, how the row's likeliest move
            did: 0 for a tie, 1 a win and 2 a loss. It is -100 after the end of a match.
        next_move: Their move in that round.
        match: The match's place in `Dataset.origins`. Split by it, as with `GroupKFold`.
        round: The round, counted from 1.
        row: The row's place in `Dataset.row_names`, or -1 for a line that is no row's.
        names: The name of each feature.
        features: The function that gave them.
        window: How many rounds each line of `X` holds, or 0 for a plain line or a whole match.
    """

    X: NDArray[np.float32]
    y: NDArray[np.int64]
    next_move: NDArray[np.int64]
    match: NDArray[np.int64]
    round: NDArray[np.int64]
    row: NDArray[np.int64]
    names: list[str]
    features: FeatureFunction
    window: int

    def __repr__(self) -> str:
        return f"<Examples: X {self.X.shape} and y {self.y.shape}>"


class Reading:
    """Draws about that many `lines` of a function's features from the sides of matches."""

    def __init__(
        self,
        sides: Sequence[tuple[int, RowFile]],
        features: FeatureFunction,
        lines: int | None,
        window: int,
        seed: int,
    ) -> None:
        if not callable(features):
            raise ArenaError(
                f"features must be a function, not {features!r:.40}; "
                "give meta.row_features, meta.round_features or your own"
            )
        if lines is not None and (not isinstance(lines, Integral) or lines < 1):
            raise ArenaError(f"lines must be a whole number of at least 1, not {lines!r}")
        file = sides[0][1]
        with blamed("the features", "the first round"):
            first = FeatureReader(features, file.labels).read(next(iter(file))[0])
        if not first.size or not first.ndim or first.shape[:-1] not in ((), (file.rows,)):
            raise ArenaError(
                f"the features have the shape {first.shape}; "
                f"return one line of numbers, or a line for each of the {file.rows} rows"
            )
        self.sides, self.features, self.window = sides, features, window
        self.by_row, self.width = first.ndim == 2, first.shape[-1]
        self.lines_a_round = file.rows if self.by_row else 1
        self.line_shape = (window, self.width) if window else (self.width,)
        self.lines = int(lines or max(DEFAULT_NUMBERS // math.prod(self.line_shape), 1))
        self.rng = np.random.default_rng(seed)

    def scattered(self) -> Examples:
        """An equal share of each side's lines. What short sides leave over goes to the longer."""
        draws, left = dict[int, Draw](), self.lines
        order = sorted(self.rng.permutation(len(self.sides)), key=lambda n: self.sides[n][1].rounds)
        for done, side in enumerate(order):
            rounds = self.sides[side][1].rounds
            if share := left // (len(order) - done):
                each = min(max(-(-share // rounds), ROWS_A_ROUND), self.lines_a_round, share)
                steps = self._some(share // each, rounds).tolist()
                draws[side] = {step: self._some(each, self.lines_a_round) for step in steps}
                left -= each * len(steps)
        examples, first = self._blank(self.lines - left), 0
        for side in sorted(draws):
            places = {}
            for step, rows in draws[side].items():
                places[step] = (slice(first, first := first + len(rows)),)
            self._fill(examples, side, draws[side], places)
        return examples

    def sequences(self) -> Examples:
        """Every round of as many of each side's rows."""
        longest = max(file.rounds for _, file in self.sides)
        each = min(max(self.lines // (len(self.sides) * longest), 1), self.lines_a_round)
        examples = self._blank(each * len(self.sides), longest)
        for side, (_, file) in enumerate(self.sides):
            draw = dict.fromkeys(range(file.rounds), self._some(each, self.lines_a_round))
            own = slice(side * each, (side + 1) * each)
            self._fill(examples, side, draw, {step: (own, step) for step in draw})
        return examples

    def _some(self, count: int, among: int) -> NDArray[np.int64]:
        return np.sort(self.rng.permutation(among)[:count])

    def _blank(self, *shape: int) -> Examples:
        """Room for that many examples, or sequences of that many rounds."""
        names = NAMES.get(self.features) or [f"x{column}" for column in range(self.width)]
        return Examples(
            X=np.zeros((*shape, *self.line_shape), np.float32),
            y=np.full(shape, NO_CLASS),
            next_move=np.full(shape, NO_CLASS),
            match=np.zeros(shape[0], int),
            round=np.zeros(shape, int),
            row=np.full(shape[0], -1),
            names=list(names),
            features=self.features,
            window=self.window,
        )

    def _fill(self, examples: Examples, side: int, draw: Draw, places: dict[int, Any]) -> None:
        """Write each drawn round's lines at its place among the examples."""
        (match, file), span = self.sides[side], self.window or 1
        needed = {step - back for step in draw for back in range(span)}
        recent: Sequence[Any] = [np.zeros((self.lines_a_round, self.width), np.float32)] * span
        with blamed("the features", f"match {match + 1}"):
            reader = FeatureReader(self.features, file.labels)
            for step, (plays, mine, theirs) in enumerate(file):
                if step in needed:
                    recent = [*recent[1:], reader.read(plays).reshape(recent[0].shape)]
                if step in draw:
                    at, rows = places[step], draw[step]
                    lines = [each[rows] for each in recent]
                    examples.X[at] = np.stack(lines, axis=1) if self.window else lines[0]
                    examples.y[at] = row_outcomes(plays[rows], theirs) if self.by_row else theirs
                    examples.next_move[at], examples.round[at] = theirs, step + 1
                    examples.match[at[0]], examples.row[at[0]] = match, rows if self.by_row else -1
                reader.update(plays, mine, theirs)
