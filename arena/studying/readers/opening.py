"""Finding the files in a folder or an archive, and choosing each one's reader by what it holds."""

import gzip
import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import NamedTuple, cast

from arena.errors import ArenaError
from arena.files import decode
from arena.running.store import SIGNATURE, Store
from arena.showing.text import printable
from arena.studying.readers.cells import Hints, split_rows
from arena.studying.readers.documents import json_in, rows_of
from arena.studying.readers.recording import Recording
from arena.studying.readers.replay import is_replay, read_replay, sidecar_name
from arena.studying.readers.table import games_of_table

MAX_BYTES = 64 * 2**20
MAX_ARCHIVE = 8 * 2**30


class File(NamedTuple):
    """A file on disk or in an archive, and what messages call it."""

    path: Path | zipfile.Path
    name: str
    is_named: bool = False


def files_in(folder: Path, prefix: str) -> Iterator[File]:
    """All that is in a folder and below it. A folder that is not entered is given as a file."""
    entered: set[str] = set()

    def walk(path: Path) -> Iterator[Path]:
        is_new = path.is_dir() and os.access(path, os.R_OK | os.X_OK)
        is_new = is_new and os.path.realpath(path) not in entered
        if is_new and (path == folder or not _is_hidden(path.name)):
            entered.add(os.path.realpath(path))
            for child in sorted(path.iterdir()):
                yield from walk(child)
        else:
            yield path

    return _paired({path.relative_to(folder).as_posix(): path for path in walk(folder)}, prefix)


def members(file: File, open_files: ExitStack) -> Iterator[File] | None:
    """The files of a zip archive on disk, or None for any other file."""
    if not (isinstance(file.path, Path) and file.path.is_file() and zipfile.is_zipfile(file.path)):
        return None
    archive = open_files.enter_context(zipfile.ZipFile(file.path))
    names = sorted(name for name in archive.namelist() if not name.endswith("/"))
    if {"[Content_Types].xml", "mimetype"} & set(names):
        raise ArenaError("it is a workbook or a document; save the sheet as CSV")
    if sum(member.file_size for member in archive.infolist()) > MAX_ARCHIVE:
        raise ArenaError(f"it is over {MAX_ARCHIVE // 2**30} GB once unpacked, the limit")
    root = zipfile.Path(archive)
    return _paired({name: root / name for name in names}, f"{file.name}/")


def games_in(
    file: File, hints: Hints, open_files: ExitStack
) -> tuple[str, dict[int, Callable[[], Recording]]]:
    """What the file calls a game, and by its number a function that reads each."""
    if not file.is_named and _is_hidden(file.path.name):
        raise ArenaError("it is hidden")
    if not file.is_named and not file.path.is_file():  # A pipe would never end.
        raise ArenaError("it is a link or a folder that was read already, or cannot be read")
    with cast(BufferedReader, file.path.open("rb")) as stream:
        head = stream.peek(len(SIGNATURE))
        if head.startswith(SIGNATURE) and isinstance(file.path, Path):
            store = open_files.enter_context(Store(file.path))
            if not (ids := store.match_ids()):
                raise ArenaError("this store holds no match yet")
            return "match", {n: partial(lambda n: Recording(store.match(n)), n) for n in ids}
        unpacked = gzip.GzipFile(fileobj=stream) if head.startswith(b"\x1f\x8b") else stream
        text = _text(unpacked.read(MAX_BYTES + 1))
    if (values := json_in(text)) is None:
        return "game", games_of_table(split_rows(text, hints), hints)
    if any(map(is_replay, values)):
        readers = (partial(read_replay, value, hints.signs) for value in values)
        return "game", dict(enumerate(readers, 1))
    return "game", games_of_table(rows_of(values, hints), hints)


@contextmanager
def explained() -> Iterator[None]:
    """Turn what can go wrong in opening a file into its reason and remedy."""
    try:
        yield
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError) as error:
        raise ArenaError(f"the packed data is damaged ({error}); download it again") from None
    except OSError as error:
        raise ArenaError(f"{error.strerror or error}; give a replay, a table or a store") from None
    except RuntimeError as error:  # A password, or a way of packing that Python lacks.
        raise ArenaError(f"it cannot be unpacked here ({error}); unpack it first") from None


def _paired(paths: dict[str, Path] | dict[str, zipfile.Path], prefix: str) -> Iterator[File]:
    """The files, but for the sidecars that are read with their replays."""
    sidecars = set(map(sidecar_name, paths))
    return (File(path, printable(prefix + n)) for n, path in paths.items() if n not in sidecars)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def _text(data: bytes) -> str:
    if not data:
        raise ArenaError("it is empty; download or save it again")
    if len(data) > MAX_BYTES:
        raise ArenaError(f"it is over {MAX_BYTES // 2**20} MB once unpacked, the limit")
    return decode(data, "it is not text; unpack it if it is an archive, or save it as UTF-8")
