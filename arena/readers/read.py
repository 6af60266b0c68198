"""Opening a file, and choosing its reader by what it holds."""

import gzip
import heapq
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from arena.errors import ArenaError
from arena.files import decode
from arena.readers.recording import Recording
from arena.readers.replay import read_replay
from arena.readers.table import read_table
from arena.runs.store import Store
from arena.text import printable

MAX_BYTES = 64 * 2**20
JSON_START = re.compile(r'\s*(\{|\[\s*[\[{"])')


def read_recording(
    path: str | os.PathLike[str], *, match: int | None = None, signs: int | None = None
) -> Recording:
    """Read a Kaggle replay or a CSV of moves, gzipped or not, or one match of a store.

    `match` is the match's number in a store. `signs` is for a CSV, which cannot state it.
    """
    if signs not in (None, 3, 4, 5):
        raise ArenaError(f"signs must be 3, 4 or 5, not {signs!r}")
    with _blamed_on(path), Path(path).open("rb") as file:
        head = file.peek(16)
        if not head.startswith(b"SQLite format 3"):
            if match is not None:
                raise ArenaError("it is not a store, so it holds one match; leave out --match")
            text = _decode(gzip.GzipFile(fileobj=file) if head.startswith(b"\x1f\x8b") else file)
            is_json = JSON_START.match(text) or '"steps":' in text
            return read_replay(text) if is_json else read_table(text, signs)
    if match is None:
        raise ArenaError(
            printable(f"{path} is a store; choose a match by its id, with --match{_worst(path)}")
        )
    with Store(path) as store:
        return Recording(store.match(match))


def _worst(path: str | os.PathLike[str]) -> str:
    """The ids of the matches that a user most likely wants to study."""
    from arena.results.stored import load_result

    try:
        result = load_result(path)
    except ArenaError:
        return ""
    played = zip(result.match_ids, result.matches, strict=True)
    if result.plan.kind == "tournament":  # Either seat's loss is of interest.
        worst = heapq.nlargest(3, played, key=lambda each: abs(each[1].margin))
    else:
        worst = heapq.nsmallest(3, played, key=lambda each: (each[1].score, each[1].margin))
    listed = (f"{id_} ({m.players[0]} {m.margin:+} against {m.players[1]})" for id_, m in worst)
    return f". The worst of its latest run: {', '.join(listed)}"


@contextmanager
def _blamed_on(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
        return
    except ArenaError as error:
        problem = str(error)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        problem = f"the gzip data is damaged ({error}); download or pack it again"
    except OSError as error:
        problem = f"{error.strerror}; give a replay, a CSV of moves or a store"
    raise ArenaError(printable(f"{os.fspath(path)}: {problem}"))


def _decode(file: BufferedIOBase) -> str:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise ArenaError(f"it is over {MAX_BYTES // 2**20} MB once unpacked, the limit")
    if data.startswith(b"PK\x03\x04"):
        raise ArenaError("it is a zip archive or a workbook; unpack it, or save the sheet as CSV")
    return decode(data, "it is not text; give a replay or a CSV, saved as UTF-8")
