"""Reading the text of users' files, and writing ours: whole, and never over an input."""

import io
import logging
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from arena.errors import ArenaError
from userland.files import replace_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AnyPath = str | os.PathLike[str]

OUR_RESULT = re.compile(
    rb"""<!doctype\ html>.*Content-Security-Policy"\ content="default-src\ 'none'
    | \xef\xbb\xbf((match_id,)?player,opponent,game|file,seat,opponent|name,matches|selector),
    | \{\s*"format":\ "rps-ensemble\ weights"
    | (\x89PNG|<\?xml|%PDF).*rps-ensemble""",
    re.VERBOSE | re.DOTALL,
)
"""How our pages, tables, weights and pictures begin. No command looks for one in a folder."""
OUR_EXPORT = b'"""A Rock-Paper-Scissors agent for Kaggle, exported by rps-ensemble.'

_protected: ContextVar[tuple[Path, ...]] = ContextVar("protected", default=())


def decode(data: bytes, refusal: str) -> str:
    """The text of a file in any usual encoding, with plain line ends. Refuses what is no text."""
    from bs4 import UnicodeDammit

    # Latin-1 fits any bytes, so its one warning, which an empty text sets off, is never true.
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise ArenaError(refusal)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_whole(path: AnyPath, content: "str | bytes | Figure") -> None:
    """Write any output whole, or leave the file as it was and raise `ArenaError`.

    Text is written as UTF-8, and a figure in the format that the path's ending names.
    """
    if is_protected(path):
        raise _overwrites("the output", path)
    if not isinstance(content, str | bytes):
        picture, kind = io.BytesIO(), Path(path).suffix[1:].lower()
        content.savefig(picture, format=kind, dpi=150, metadata={"Creator": "rps-ensemble"})
        content = picture.getvalue()
    try:
        replace_file(path, content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise ArenaError(f"cannot write {path}: {error.strerror}; choose another file") from error


def made_folder(path: AnyPath) -> Path:
    """That folder's absolute path, once it exists."""
    folder = Path(path).expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ArenaError(f"cannot make {path}: {error.strerror}; choose another folder") from error
    return folder


@contextmanager
def protecting(inputs: Iterable[AnyPath], outputs: dict[str, Path]) -> Iterator[None]:
    """Refuse at once an output that would replace an input, or another output.

    Within the block `write_whole` keeps the inputs safe too, from files that are named later.

    Args:
        inputs: Files and folders. All that a folder holds is input, but for our own results.
        outputs: The files to be written, by what a message should call each.
    """
    used = [Path(path) for path in inputs]
    taken = list(used)
    for name, output in outputs.items():
        if any(is_same_file(output, path) or _is_input_in(path, output) for path in taken):
            raise _overwrites(name, output)
        taken.append(output)
    token = _protected.set((*_protected.get(), *used))
    try:
        yield
    finally:
        _protected.reset(token)


def protect(path: AnyPath) -> None:
    """Add a file that the running command, if there is one, turns out to read."""
    if inputs := _protected.get():
        _protected.set((*inputs, Path(path)))


def is_protected(path: AnyPath) -> bool:
    """Whether the running command reads this file, which must then stay as it is."""
    return any(is_same_file(path, used) for used in _protected.get())


def is_same_file(one: AnyPath, other: AnyPath) -> bool:
    """Whether two paths lead to one file, which need not exist yet."""
    if os.path.isfile(one) and os.path.isfile(other):
        return os.path.samefile(one, other)
    return not os.path.exists(one) and os.path.realpath(one) == os.path.realpath(other)


def _is_input_in(folder: Path, file: Path) -> bool:
    if not (os.path.isdir(folder) and file.is_file()):
        return False
    content = file.read_bytes()
    # Among many bots an export is one of them, but in one bot's folder it is that bot's result.
    is_rebuilt = (folder / "main.py").is_file() and file.name != "main.py"
    if OUR_RESULT.match(content) or (is_rebuilt and content.startswith(OUR_EXPORT)):
        return False
    inside = (Path(top, name) for top, more, names in os.walk(folder) for name in more + names)
    places = [folder, *filter(Path.is_symlink, inside)]
    return any(file.resolve().is_relative_to(os.path.realpath(place)) for place in places)


def _overwrites(name: str, path: AnyPath) -> ArenaError:
    return ArenaError(f"{name} would overwrite {path}, which this run uses; choose another file")
