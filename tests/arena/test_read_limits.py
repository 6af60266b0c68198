"""Oversized, deeply nested and highly compressed files, read under caps on memory and CPU time."""

import gzip
import os
import subprocess
import sys

import pytest

from arena.errors import ArenaError
from arena.running.limits import MAX_ROUNDS
from arena.studying.readers import read_games
from arena.studying.readers.opening import MAX_BYTES
from tests.arena.reading import read_table

MEGABYTE = 2**20
CAPPED_READER = """
import resource, sys
from arena.errors import ArenaError
from arena.studying.readers import read_games
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))
for path in sys.argv[1:]:
    try:
        print(read_games(path))
    except ArenaError as error:
        print(error)
"""


def packed(start, repeated, size, end=b""):
    """Gzip members join up, so a huge file needs only one megabyte compressed."""
    block = gzip.compress(repeated * (MEGABYTE // len(repeated)))
    return gzip.compress(start) + block * (size // MEGABYTE) + gzip.compress(end)


@pytest.mark.skipif(sys.platform != "linux", reason="the caps need Linux's resource limits")
def test_monstrous_files_are_refused_within_the_caps(tmp_path):
    nearly = MAX_BYTES - MEGABYTE
    cases = [
        (packed(b"", b"\0", 4096 * MEGABYTE), "once unpacked, the limit"),
        (gzip.compress(packed(b"", b"0,1\n", 4096 * MEGABYTE)), "not text"),
        (packed(b'{"steps": [', b"{},", nearly), "rounds, the limit"),
        (packed('{"steps": "😀'.encode(), b"x", nearly, b'"}'), "no 'steps'"),
        (b'{"steps": ' + b"[" * 500_000, "nested too deeply"),
        (b'{"steps": ' + b"9" * 500_000 + b"}", "endless number"),
        (packed(b"", b"ab,cd," * 200 + b"\n", 20 * MEGABYTE), "cells, the limit"),
        (b"R" * (MAX_ROUNDS + 1) + b"," + b"P" * (MAX_ROUNDS + 1), "rounds, the limit"),
        (packed(b"", b"\n", 8 * MEGABYTE), "lines, the limit"),
        (packed(b"", b",", 8 * MEGABYTE), "a line of over"),
        (packed(b'0,1\n"', b"x\n", MEGABYTE), "line 2 is no row"),
    ]
    paths = [tmp_path / str(number) for number in range(len(cases))]
    for path, (data, _) in zip(paths, cases, strict=True):
        path.write_bytes(data)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED_READER, *paths],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    for line, (_, message) in zip(done.stdout.splitlines(), cases, strict=True):
        assert message in line


def test_the_longest_game_is_read():
    assert read_table("A title\na,b\n" + "1,0\n" * MAX_ROUNDS).match.margin == MAX_ROUNDS


def test_an_empty_download_is_called_empty(tmp_path):
    (path := tmp_path / "episode.json").write_text("")
    with pytest.raises(ArenaError, match="it is empty"):
        read_games(path)
