"""Words for messages, and users' text made safe to show."""

import difflib
import re
from collections.abc import Iterable, Sequence

MAX_NAME = 80
NOT_TEXT = re.compile(r"\s*([=+\-@].*|[\d.,(#$€£][\d\s.,:/%e()+-]*|true|false)", re.IGNORECASE)
"""What a spreadsheet would take for a formula, a number, a date or a truth value."""


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a terminal cannot obey them."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def plain(text: str, limit: int = MAX_NAME) -> str:
    """Somebody's text as one short line that cannot drive a terminal."""
    line = printable(" ".join(text[: 4 * limit].split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def spreadsheet_text(text: str) -> str:
    """Text for a CSV's cell, with a leading apostrophe if a spreadsheet would compute it."""
    return "'" * bool(NOT_TEXT.fullmatch(text)) + text


def counted(number: int, noun: str) -> str:
    """`1 loss`, `2 losses`, `1,000 games`."""
    ending = "" if number == 1 else "es" if noun.endswith(("s", "ch")) else "s"
    return f"{number:,} {noun}{ending}"


def listed(names: Sequence[str], most: int = 3, word: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`, or `a, b and 5 others`."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} others"]
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def nearest(name: str, known: Iterable[str], listing: str) -> str:
    """The remedy for an unknown name: the nearest known one, or the command that lists them."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return f"did you mean {close[0]!r}?" if close else f"see {listing}"
