"""Reading the text of users' files, and writing ours."""

import logging
import os

from arena.errors import ArenaError


def decode(data: bytes, refusal: str) -> str:
    """The text of a file in any usual encoding, with plain line ends. Refuses what is no text."""
    from bs4 import UnicodeDammit

    # Latin-1 fits any bytes, so its one warning, which an empty text sets off, is never true.
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    if "\0" in text:
        raise ArenaError(refusal)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write a file whole, or leave it as it was and raise `ArenaError`."""
    from policies.userland.files import write_whole

    try:
        write_whole(path, text)
    except OSError as error:
        raise ArenaError(f"cannot write {path}: {error.strerror}; choose another file") from error
