"""Arrays to fit a model on, read from the rows of recorded matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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

NO_CLASS = -100
"""Fills up the sequences of short matches. PyTorch's losses pass over it."""
ROWS_A_ROUND = 16
"""A round's rows are alike, but drawing several spares computing every round's features."""
NAMES: dict[Any, Sequence[str]] = {row_features: RECORD_FEATURES, round_features: ROUND_FEATURES}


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


class Draw(NamedTuple):
    """Some rounds of one side of a match, in order, and for each round some of its rows."""

    file: RowFile
    rounds: NDArray[np.int64]
    rows: NDArray[np.int64]


class Reading:
    """How a function's features are drawn from the sides of matches."""

    def __init__(self, features: FeatureFunction, file: RowFile, window: int = 0) -> None:
        if not callable(features):
            raise ArenaError(
                f"features must be a function, not {features!r:.40}; "
                "give meta.row_features, meta.round_features or your own"
            )
        self.features, self.window = features, window
        with blamed("the features", "the first round"):
            first = FeatureReader(features, file.labels).read(next(iter(file))[0])
        if not first.size or not first.ndim or first.shape[:-1] not in ((), (file.rows,)):
            raise ArenaError(
                f"the features have the shape {first.shape}; "
                f"return one line of numbers, or a line for each of the {file.rows} rows"
            )
        self.by_row, self.width = first.ndim == 2, first.shape[-1]
        self.lines_a_round = file.rows if self.by_row else 1
        self.line_shape = (window, self.width) if window else (self.width,)

    def scattered(self, file: RowFile, count: int, rng: np.random.Generator) -> Draw:
        """At most that many lines, from rounds and rows drawn at random."""
        each = min(max(-(-count // file.rounds), ROWS_A_ROUND), self.lines_a_round, count)
        rounds = np.sort(rng.permutation(file.rounds)[: count // each])
        return Draw(file, rounds, np.array([self._some_rows(each, rng) for _ in rounds]))

    def followed(self, file: RowFile, count: int, rng: np.random.Generator) -> Draw:
        """Every round of at most that many rows, drawn at random."""
        rows = self._some_rows(count, rng)
        return Draw(file, np.arange(file.rounds), np.tile(rows, (file.rounds, 1)))

    def fill(self, examples: Examples, place: Any, draw: Draw, match: int) -> None:
        """Write the draw there. `place[i]` is the index of its i-th round's lines."""
        theirs = np.frombuffer(draw.file.theirs, np.uint8)
        with blamed("the features", f"match {match + 1}"):
            for at, step, rows, (plays, lines) in zip(
                place, draw.rounds, draw.rows, self._read(draw), strict=True
            ):
                move = int(theirs[step])
                examples.X[at] = lines
                examples.y[at] = row_outcomes(plays[rows], move) if self.by_row else move
                examples.next_move[at], examples.round[at] = move, step + 1

    def blank(self, *shape: int) -> Examples:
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

    def _some_rows(self, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
        return np.sort(rng.permutation(self.lines_a_round)[:count])

    def _read(self, draw: Draw) -> Iterator[tuple[Any, Any]]:
        """For each drawn round, all its rows and the drawn ones' lines."""
        reader = FeatureReader(self.features, draw.file.labels)
        wanted = dict(zip(draw.rounds.tolist(), draw.rows, strict=True))
        span = self.window or 1
        needed = {step - back for step in wanted for back in range(span)}
        recent: Sequence[Any] = [np.zeros((self.lines_a_round, self.width), np.float32)] * span
        for step, (plays, mine, theirs) in enumerate(draw.file):
            if step in needed:
                recent = [*recent[1:], reader.read(plays).reshape(recent[0].shape)]
            if step in wanted:
                lines = [each[wanted[step]] for each in recent]
                yield plays, np.stack(lines, axis=1) if self.window else lines[0]
            reader.update(plays, mine, theirs)
