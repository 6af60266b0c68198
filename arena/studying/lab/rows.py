"""A pool's rows over a recorded match, computed once and kept on disk.

A file is gzip. It holds a line of JSON with the labels and the moves, and then each round's rows
as little-endian 32-bit floats. It is read a few rounds at a time, and never held whole.
"""

import gzip
import hashlib
import io
import json
import os
import pickle
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from arena.errors import ArenaError
from arena.files import made_folder, write_whole
from arena.players.player import checked
from arena.running.match import Match
from arena.running.turns import describe
from arena.studying.lab.sides import Sides, each_match
from meta.pool import Pool, RowLabel
from policies.rules import Distribution
from userland.snapshot import Snapshot, fingerprint

CHUNK_ROUNDS = 64
ROWS_SUFFIX = ".rows2"
"""It holds the format's version, so the files of another are never read."""


class RowFile:
    """The rows of one side of a match, and its moves, `mine` and `theirs`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        head = self._head()
        self.mine, self.theirs = bytes(head["mine"]), bytes(head["theirs"])
        self.rounds, self.rows, self.signs = len(self.mine), len(head["labels"]), head["signs"]

    @classmethod
    def write(
        cls,
        path: Path,
        labels: Sequence[RowLabel],
        signs: int,
        moves: Sequence[Iterable[int]],
        rounds: Iterable[Distribution],
    ) -> "RowFile":
        """Write each round's rows."""
        mine, theirs = map(list, moves)
        head = {"labels": plain_labels(labels), "signs": signs, "mine": mine, "theirs": theirs}
        with gzip.GzipFile(fileobj=(data := io.BytesIO()), mode="wb", compresslevel=1) as file:
            file.write(json.dumps(head).encode() + b"\n")
            for rows in rounds:
                file.write(rows.astype("<f4").tobytes())
        write_whole(path, data.getvalue())
        return cls(path)

    @property
    def labels(self) -> list[RowLabel]:
        """A label for each row."""
        return [RowLabel(*label) for label in self._head()["labels"]]

    def chunks(self) -> Iterator[tuple[Distribution, bytes, bytes]]:
        """A few rounds at a time: an array of rounds by rows by signs, and the moves."""
        with self._opened() as file:
            file.readline()
            for first in range(0, self.rounds, CHUNK_ROUNDS):
                rounds = slice(first, first + CHUNK_ROUNDS)
                data = file.read(4 * CHUNK_ROUNDS * self.rows * self.signs)
                rows = np.frombuffer(data, "<f4").reshape(-1, self.rows, self.signs)
                yield rows, self.mine[rounds], self.theirs[rounds]
            file.read()  # The checksum is at the end.

    def __iter__(self) -> Iterator[tuple[Distribution, int, int]]:
        """Each round's rows, our move and theirs."""
        for chunk in self.chunks():
            yield from zip(*chunk, strict=True)

    def _head(self) -> dict[str, Any]:
        with self._opened() as file:
            return json.loads(file.readline())

    @contextmanager
    def _opened(self) -> Iterator[gzip.GzipFile]:
        try:
            with gzip.GzipFile(self.path) as file:
                yield file
        except (OSError, EOFError, ValueError, zlib.error) as error:
            raise ArenaError(f"{self.path} is gone or damaged; delete it and try again") from error


class RowCache:
    """A folder with a pool's rows. A file is named by the pool's code, the seed and the moves."""

    def __init__(self, sources: Any, seed: int, folder: str | os.PathLike[str] | None) -> None:
        pool = Pool(sources)
        self._frozen = checked(Snapshot(pool), "the pool").data
        self._fingerprint, self._seed = fingerprint(pool), seed
        self._folder = made_folder(folder) if folder else None

    def side_seed(self, match: Match, seat: int) -> int:
        """It comes from the moves, so no figure depends on the other matches, or their order."""
        moves = match.moves[seat] + match.moves[1 - seat]
        digest = hashlib.sha256(f"{self._seed} {match.rules} ".encode() + moves).digest()
        return int.from_bytes(digest[:8])

    def key(self, match: Match, seat: int) -> str:
        """What names the rows from that seat."""
        return f"{self._fingerprint[:16]}{self.side_seed(match, seat):016x}"

    def of_side(self, sides: Sides, seat: int, scratch: str = "") -> RowFile:
        """The rows from that seat, computed unless the folder, or else `scratch`, has them."""
        match, seed = sides.match, self.side_seed(sides.match, seat)
        path = Path(self._folder or scratch, self.key(match, seat) + ROWS_SUFFIX)
        with suppress(ArenaError):
            kept = RowFile(path)
            deque(kept.chunks(), maxlen=0)  # Reading it through shows that it is whole.
            return kept
        moves = match.moves[seat], match.moves[1 - seat]
        with blamed("the pool", sides.origin):
            pool = pickle.loads(self._frozen)
            pool.start(replace(match.rules), np.random.default_rng([seed, 0]))
            return RowFile.write(path, pool.labels, match.rules.signs, moves, _fed(pool, *moves))

    def of_matches(
        self, matches: Sequence[Sides], jobs: int | None, progress: bool
    ) -> list[list[RowFile]]:
        """For each match, the rows from each of our seats."""
        return each_match(self._of_match, matches, jobs, progress)

    def _of_match(self, sides: Sides) -> list[RowFile]:
        return [self.of_side(sides, seat) for seat in sides.seats]


def plain_labels(labels: Sequence[RowLabel]) -> list[tuple[str, bool]]:
    """The labels as JSON takes them, whatever a user's source made them of."""
    return [(str(label.name), bool(label.counter)) for label in labels]


def require_one_pool(files: Iterable[RowFile]) -> None:
    """Raise unless all have as many rows, as arrays of them need."""
    if len({file.rows for file in files}) > 1:
        raise ArenaError("the pool's number of rows differs between matches; give a fixed pool")


def _fed(pool: Pool, mine: bytes, theirs: bytes) -> Iterator[Distribution]:
    yield pool.predict()
    for moves in zip(mine[:-1], theirs[:-1], strict=True):
        pool.update(*moves)
        yield pool.predict()


@contextmanager
def blamed(name: str, origin: str) -> Iterator[None]:
    """Runs a user's code. Its faults get its name, and its prints cannot spoil the JSON."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except ArenaError:
        raise
    except (Exception, SystemExit) as error:
        raise ArenaError(f"{name} failed on {origin}: {describe(error)}") from error
