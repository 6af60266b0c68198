"""Opening a file, and choosing its reader by what it holds."""

import gzip
import heapq
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path

from arena.errors import ArenaError
from arena.files import decode
from arena.running.store import Store
from arena.showing.text import printable
from arena.studying.readers.recording import Recording
from arena.studying.readers.replay import read_replay
from arena.studying.readers.sidecar import with_sidecar
from arena.studying.readers.table import Sheet

MAX_BYTES = 64 * 2**20
JSON_START = re.compile(r'\s*(\{|\[\s*[\[{"])')

Columns = str | Sequence[str | int] | None
"""A CSV's columns, by heading or by number from 1: a list, or one text with commas."""


class UnreadableError(ArenaError):
    """A file that cannot be read. `reason` is the message without the file's name."""

    reason = ""


class ManyGamesError(ArenaError):
    """One game was asked for, of a CSV that has many."""


@dataclass(frozen=True)
class GameFile:
    """An open file, and the numbers of its games. `unit` is what it calls one."""

    name: str
    unit: str
    numbers: Sequence[int]
    read: Callable[[int], Recording]

    def origin(self, number: int) -> str:
        """Where a user finds that game."""
        alone = len(self.numbers) == 1 and self.unit == "game"
        return printable(self.name if alone else f"{self.name}, {self.unit} {number}")

    def game(self, number: int) -> Recording:
        """The game with that number."""
        with _blamed_on(self.origin(number)):
            return replace(self.read(number), origin=self.origin(number))


@contextmanager
def opened(
    path: Path, name: str, signs: int | None = None, columns: Columns = None
) -> Iterator[GameFile]:
    """A store, or a replay or CSV that may be gzipped. Messages call it `name`."""
    with _blamed_on(name), path.open("rb") as file:
        head = file.peek(16)
        if head.startswith(b"SQLite format 3"):
            found = None
        else:
            text = _decode(gzip.GzipFile(fileobj=file) if head.startswith(b"\x1f\x8b") else file)
            found = _parsed(text, path, name, signs, columns)
            del text
    if found:
        yield found
        return
    with Store(path) as store:
        yield GameFile(
            name, "match", store.match_ids(), lambda number: Recording(store.match(number))
        )


def read_recording(
    path: str | os.PathLike[str],
    *,
    match: int | None = None,
    signs: int | None = None,
    columns: Columns = None,
) -> Recording:
    """Read one game: a Kaggle replay, a CSV of moves, or one of many in a store or a CSV.

    `match` is the game's number among many. `signs` and `columns` are for a CSV.
    """
    check_signs(signs)
    name = printable(os.fspath(path))
    with opened(Path(path).expanduser(), name, signs, columns) as file:
        numbers = file.numbers
        if file.unit == "match":
            if match is None:
                raise ArenaError(
                    printable(
                        f"{path} is a store; choose a match by its id, with --match{_worst(path)}"
                    )
                )
            return replace(file.read(match), origin=file.origin(match))
        if len(numbers) == 1 and match is not None:
            raise ArenaError(f"{name}: it holds one match; leave out --match")
        if len(numbers) > 1 and match not in numbers:
            raise ManyGamesError(
                f"{name} holds {len(numbers):,} games, numbered from {min(numbers)} to "
                f"{max(numbers)}; choose one with --match"
            )
        return file.game(numbers[0] if match is None else match)


def check_signs(signs: int | None) -> None:
    """Refuse a number of signs that no game has."""
    if signs not in (None, 3, 4, 5):
        raise ArenaError(f"signs must be 3, 4 or 5, not {signs!r}")


def _parsed(text: str, path: Path, name: str, signs: int | None, columns: Columns) -> GameFile:
    if JSON_START.match(text) or '"steps":' in text:
        recording = with_sidecar(read_replay(text, signs), path)
        return GameFile(name, "game", [1], lambda _: recording)
    named = columns.split(",") if isinstance(columns, str) else list(map(str, columns or ()))
    sheet = Sheet(text, signs, named)
    return GameFile(name, "game", sheet.numbers, sheet.game)


def _worst(path: str | os.PathLike[str]) -> str:
    """The ids of the matches that a user most likely wants to study."""
    from arena.measuring.stored import load_result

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
def _blamed_on(name: str) -> Iterator[None]:
    try:
        yield
        return
    except ArenaError as error:
        problem = str(error)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        problem = f"the gzip data is damaged ({error}); download or pack it again"
    except OSError as error:
        problem = f"{error.strerror}; give a replay, a CSV of moves or a store"
    refusal = UnreadableError(printable(f"{name}: {problem}"))
    refusal.reason = printable(problem)
    raise refusal


def _decode(file: BufferedIOBase) -> str:
    data = file.read(MAX_BYTES + 1)
    if not data:
        raise ArenaError("it is empty; download or save it again")
    if len(data) > MAX_BYTES:
        raise ArenaError(f"it is over {MAX_BYTES // 2**20} MB once unpacked, the limit")
    if data.startswith(b"PK\x03\x04"):
        raise ArenaError("it is a zip archive or a workbook; unpack it, or save the sheet as CSV")
    return decode(data, "it is not text; give a replay or a CSV, saved as UTF-8")
