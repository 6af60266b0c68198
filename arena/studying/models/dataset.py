"""`dataset`: recorded matches as arrays that a model can be fitted on."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.showing.text import counted
from arena.studying.lab.entries import distinct, ensemble_in, load_host
from arena.studying.lab.rows import RowCache, RowFile, require_one_pool
from arena.studying.lab.sides import held_out, read_sides
from arena.studying.models.examples import Examples, Reading
from arena.studying.readers import Columns, Games
from meta.models.features import FeatureFunction, FeatureReader, row_features
from meta.track_records import RECORD_FEATURES

MAX_WINDOW = 1000


class SideArrays(NamedTuple):
    """All of one side of a match. Each array has a line a round.

    `rows` (rounds by rows by signs) and `records` (rounds by rows by `Dataset.record_names`) are as
    they stood before the round. `mine` and `theirs` are the moves then played.
    """

    match: int
    rows: NDArray[np.float32]
    records: NDArray[np.float32]
    mine: NDArray[np.int64]
    theirs: NDArray[np.int64]


@dataclass(frozen=True, repr=False, eq=False)
class Dataset:
    """What `dataset` gives: sides of matches, whose rows stay on disk until they are asked for.

    `data[i]` gives one side whole, as `match`, `rows`, `records`, `mine` and `theirs`.

    Attributes:
        sides: For each side, its match's place in `origins`, and its file.
        origins: Where each match came from.
        notes: What was left out in reading the matches.
        scratch: The temporary folder, if there is no cache. It goes when the data does.
    """

    sides: list[tuple[int, RowFile]]
    origins: list[str]
    notes: list[str]
    scratch: Any = None

    @property
    def row_names(self) -> list[str]:
        """The name of each row."""
        return distinct(label.name for label in self.sides[0][1].labels)

    @property
    def record_names(self) -> list[str]:
        """The name of each figure in a row's track record."""
        return list(RECORD_FEATURES)

    def split(self, share: float = 0.2, seed: int = 0) -> tuple["Dataset", "Dataset"]:
        """The data to fit on, and that `share` of the matches held out. No match is cut."""
        if not 0 < share < 1:
            raise ArenaError(f"the share to hold out must be between 0 and 1, not {share!r}")
        files = dict(self.sides)
        moves = [(file.mine, file.theirs) for file in files.values()]
        is_held = dict(zip(files, held_out(moves, share, np.random.default_rng(seed)), strict=True))
        kept, held = ([s for s in self.sides if is_held[s[0]] == each] for each in (False, True))
        if not held:
            raise ArenaError("one match cannot be split; give two or more")
        return replace(self, sides=kept), replace(self, sides=held)

    def flat(
        self,
        features: FeatureFunction = row_features,
        lines: int | None = None,
        *,
        window: int = 0,
        seed: int = 0,
    ) -> Examples:
        """Examples for scikit-learn: `X` is lines by features.

        Args:
            features: `meta.row_features`, `meta.round_features`, or a function like them.
            lines: The most to give; by default as many as fit in 160 MB. If there are more, each
                side gives an equal number, drawn at random.
            window: If above 0, `X` is lines by that many rounds by features, as a convolution
                reads them. Rounds before the match are zeros.
            seed: Another draws other lines.
        """
        if not isinstance(window, Integral) or not 0 <= window <= MAX_WINDOW:
            raise ArenaError(f"window must be a whole number from 0 to {MAX_WINDOW:,}")
        return Reading(self.sides, features, lines, window, seed).scattered()

    def sequences(
        self, features: FeatureFunction = row_features, lines: int | None = None, *, seed: int = 0
    ) -> Examples:
        """Examples for a recurrent network: `X` is sequences by rounds by features.

        A sequence is a whole side of a match, or one row through it. Short ones end in zeros.

        Args:
            features, seed: As for `flat`.
            lines: About how many rounds to give, in all sequences together; by default as many as
                fit in 160 MB. Each side gives at least one sequence.
        """
        return Reading(self.sides, features, lines, 0, seed).sequences()

    def __len__(self) -> int:
        return len(self.sides)

    def __iter__(self) -> Iterator[SideArrays]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> SideArrays:
        match, file = self.sides[index]
        reader = FeatureReader(row_features, file.labels)
        rows = np.empty((file.rounds, file.rows, 3), np.float32)
        records = np.empty((file.rounds, file.rows, len(RECORD_FEATURES)), np.float32)
        for step, (plays, mine, theirs) in enumerate(file):
            rows[step], records[step] = plays, reader.read(plays)
            reader.update(plays, mine, theirs)
        return SideArrays(match, rows, records, np.array([*file.mine]), np.array([*file.theirs]))

    def __repr__(self) -> str:
        rounds = sum(file.rounds for _, file in self.sides)
        sizes = (len(self), "side"), (len(dict(self.sides)), "match"), (rounds, "round")
        sides, matches, rounds_text = (counted(*size) for size in sizes)
        rows = counted(self.sides[0][1].rows, "row")
        return "\n".join([f"{sides} of {matches}: {rounds_text} of {rows}.", *self.notes])


def dataset(
    recorded: Games,
    pool: Any = "champion",
    *,
    seat: int | None = None,
    team: str | None = None,
    columns: Columns = None,
    moves: Columns = None,
    seed: int = 0,
    jobs: int | None = None,
    cache: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Dataset:
    """A pool's rows and their track records over recorded matches, to fit a model on.

    Only matches with three signs are used.

    Args:
        recorded, pool, seat, team, columns, moves, seed, jobs, progress: As for `screen`.
        cache: A folder that keeps the rows, which `screen` and `train` can share.

    >>> from arena import play_match
    >>> from meta import Variants
    >>> from policies import Frequency, Rules
    >>> match = play_match("random", "rock", Rules(rounds=50))
    >>> dataset(match, [Variants([Frequency()])]).flat().X.shape
    (600, 36)
    """
    sources = ensemble_in(load_host(pool))[1].pool
    matches, notes = read_sides(
        recorded, seat, team, three_signs_only=True, columns=columns, moves=moves, progress=progress
    )
    scratch = None if cache else tempfile.TemporaryDirectory(prefix="rps-rows-")
    rows = RowCache(sources, seed, scratch.name if scratch else cache or "")
    files = rows.of_matches(matches, jobs, progress)
    sides = [(match, file) for match, each in enumerate(files) for file in each]
    require_one_pool(file for _, file in sides)
    return Dataset(sides, [each.origin for each in matches], notes, scratch)
