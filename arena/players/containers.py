"""Reads the files inside an archive or a folder, within the size limits."""

import gzip
import io
import os
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import filterfalse, islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from arena.errors import ArenaError
from arena.players.limits import MEGABYTE

MAX_BYTES = 100 * MEGABYTE
MAX_FILES = 2000
MAX_PATH = 255
LEFT_BY_TOOLS = (".DS_Store", ".git", ".ipynb_checkpoints", "__MACOSX", "__pycache__")
ZIP_SIGNATURES = b"PK\3\4", b"PK\5\6"
NEVER_DATA = (".html", ".ipynb", ".log", ".md", ".out", ".png", ".py", ".svg", "-journal")
STORE_ID = b"RPSe"

Files = dict[str, bytes]
"""Contents by relative path, written with forward slashes."""
Member = tuple[str, int, Callable[[], Any] | None]
"""An archive's entry: its name, which ends in a slash for a folder, its size, and its opener."""


def check_size(size: int, count: int, name: object) -> None:
    """Refuse a bot that is too large."""
    if size > MAX_BYTES or count > MAX_FILES:
        raise ArenaError(
            f"{name} is over this package's limit for a bot, {MAX_BYTES // MEGABYTE} MB and "
            f"{MAX_FILES:,} files; keep only what it needs to play"
        )


def read_file(path: Path) -> bytes:
    """A regular file's bytes."""
    if not path.is_file():
        raise ArenaError(f"{path} is not a regular file; save the bot to one")
    check_size(path.stat().st_size, 1, path)
    return path.read_bytes()


def is_clutter(name: str) -> bool:
    """Whether a file or folder is hidden or was left by a tool, and so is seldom part of a bot."""
    return name.startswith(".") or name in LEFT_BY_TOOLS


def walk(folder: Path) -> Iterator[Path]:
    """The regular files under a folder, without clutter and virtual environments."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            name
            for name in folders
            if not is_clutter(name) and not Path(parent, name, "pyvenv.cfg").exists()
        )
        paths = (Path(parent, name) for name in sorted(names) if not is_clutter(name))
        yield from filter(Path.is_file, paths)


def data_files(folder: Path) -> Iterator[Path]:
    """The first files under a folder that could be a bot's data. A store or a log is not."""
    for path in islice(walk(folder), MAX_FILES):
        if not path.name.lower().endswith(NEVER_DATA):
            with suppress(OSError):
                if not _is_store(path):
                    yield path


def _is_store(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(72)[68:] == STORE_ID


def read_folder(folder: Path) -> Files:
    """Every file under a folder but a store, which each run would change."""
    paths, size = [], 0
    for path in filterfalse(_is_store, walk(folder)):
        paths.append(path)
        size += path.stat().st_size
        check_size(size, len(paths), folder)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def is_contained(name: str) -> bool:
    """Whether a path stays inside its folder, on any system."""
    if len(name) > MAX_PATH or "\0" in name:
        return False
    path = PureWindowsPath(name)
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    """Write files, with the folders that they need."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def is_archive(data: bytes) -> bool:
    """Whether the bytes are gzipped, a plain tar, or a zip."""
    is_tar = data[257:263] in (b"ustar\0", b"ustar ")
    return is_tar or data.startswith((b"\x1f\x8b", *ZIP_SIGNATURES))


def read_archive(data: bytes, name: str) -> Files:
    """The regular files in a `.tar.gz` or a `.zip`. Nothing is written to disk."""
    files: Files = {}
    total = 0
    try:
        members = _in_zip(data) if data.startswith(ZIP_SIGNATURES) else _in_tar(data, name)
        for count, (member, size, read) in enumerate(members, 1):
            check_size(total := total + size, count, name)
            if member.endswith("/"):
                continue
            if not read or not is_contained(member):
                raise ArenaError(
                    f"{name} holds {member!r:.80}, which is no regular file inside the "
                    "archive; pack no links, and use short relative paths"
                )
            path = PurePosixPath(member)
            if not any(part in LEFT_BY_TOOLS or part.startswith("._") for part in path.parts):
                files[path.as_posix()] = read().read(size)
    except ArenaError:
        raise
    except Exception as error:  # Each format and compression has errors of its own.
        raise ArenaError(f"{name} is a damaged archive ({error}); pack it again") from error
    return without_clash(files, name)


def without_clash(files: Files, name: str) -> Files:
    """The files, or a refusal if no folder could hold them all."""
    parents = {str(parent) for file in files for parent in PurePosixPath(file).parents}
    if clash := parents & files.keys():
        raise ArenaError(f"{name} has both a file and a folder named {min(clash)!r}; rename one")
    return files


def _in_tar(data: bytes, name: str) -> Iterator[Member]:
    if data.startswith(b"\x1f\x8b"):
        # Inflating first bounds the headers too, which tarfile would read at any size.
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        check_size(len(data), 1, name)
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as archive:
        for each in archive:
            read = partial(archive.extractfile, each) if each.isfile() else None
            yield each.name + "/" * each.isdir(), each.size, read


def _in_zip(data: bytes) -> Iterator[Member]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for each in archive.infolist():
            read = None if stat.S_ISLNK(each.external_attr >> 16) else partial(archive.open, each)
            yield each.filename.replace("\\", "/"), each.file_size, read
