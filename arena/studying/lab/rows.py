"""A pool's rows over one recorded match, a few rounds at a time."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from meta.pool import Pool
from policies.rules import Distribution

CHUNK_ROUNDS = 64
CACHE_VERSION = 1


def computed_rows(pool: Pool, mine: bytes, theirs: bytes) -> Iterator[Distribution]:
    """Arrays of rounds by rows by signs, from a started pool that is fed these moves."""
    for first in range(0, len(mine), CHUNK_ROUNDS):
        steps = range(first, min(first + CHUNK_ROUNDS, len(mine)))
        chunk = np.empty((len(steps), len(pool.labels), pool.rules.signs))
        for step in steps:
            if step:
                pool.update(mine[step - 1], theirs[step - 1])
            chunk[step - first] = pool.predict()
        yield chunk


def cache_file(folder: Path, key: str) -> Path:
    """Where the rows with this key are kept: their 64-bit floats, little-endian, in order."""
    return folder / f"{key}.rows{CACHE_VERSION}"


def cached_rows(pool: Pool, mine: bytes, theirs: bytes, path: Path) -> Iterator[Distribution]:
    """`computed_rows`, read from a file if it is whole, and otherwise written to it."""
    shape = len(pool.labels), pool.rules.signs
    round_bytes = 8 * shape[0] * shape[1]
    if path.is_file() and path.stat().st_size == len(mine) * round_bytes:
        with path.open("rb") as file:
            while data := file.read(CHUNK_ROUNDS * round_bytes):
                yield np.frombuffer(data, "<f8").reshape(-1, *shape)
        return
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as output:
            for chunk in computed_rows(pool, mine, theirs):
                output.write(chunk.astype("<f8").tobytes())
                yield chunk
        os.replace(draft, path)
