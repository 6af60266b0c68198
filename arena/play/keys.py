"""Single keys from a terminal, or their like from a pipe."""

import os
import re
import signal
import sys
from collections.abc import Generator
from contextlib import suppress

import click

from arena.studying.readers.cells import SIGN_LETTERS
from policies.rules import SIGN_NAMES

QUIT = "q"
END_OF_INPUT = "\x04"
# Arrows and function keys arrive as several characters, and F1 ends in a P.
KEY = re.compile(r"\x1b(?:\[+[0-?]*[ -/]*[@-~]|O.|[^\x1b])?|.", re.DOTALL)
WORDS = dict(zip(SIGN_NAMES, SIGN_LETTERS, strict=True)) | {"quit": QUIT}


def read_keys() -> Generator[str, None, None]:
    """Each key in lower case, until the input ends. Closing this restores the terminal."""
    if sys.stdin is None:
        return
    if not sys.stdin.isatty():
        yield from _piped()
    elif sys.platform == "win32":
        while True:
            yield click.getchar().lower()
    else:
        yield from _typed()


def _piped() -> Generator[str, None, None]:
    """Words such as `rock`, or runs of keys such as `rrps`. Another word is one wrong key."""
    for line in sys.stdin.buffer:
        for word in line.decode("utf-8-sig", "replace").lower().split():
            if word in WORDS or re.search("[aeiou]", word):
                yield WORDS.get(word, word)
            else:
                yield from KEY.findall(word)


def _typed() -> Generator[str, None, None]:
    # click.getchar would switch modes around each key, and so drop the keys of a fast player.
    import termios
    import tty

    terminal = sys.stdin.fileno()
    settings = termios.tcgetattr(terminal)
    tty.setcbreak(terminal, termios.TCSANOW)
    # A closed window ends the game as Ctrl-C does, so that it is still saved.
    on_hang_up = signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        while typed := os.read(terminal, 1024).decode(errors="replace"):
            for key in KEY.findall(typed):
                if key == END_OF_INPUT:
                    return
                yield key.lower()
    finally:
        signal.signal(signal.SIGHUP, on_hang_up)
        with suppress(termios.error):
            termios.tcsetattr(terminal, termios.TCSADRAIN, settings)
