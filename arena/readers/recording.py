"""What every reader gives."""

from dataclasses import dataclass

from arena.matches.match import Match
from arena.text import printable

MAX_NAME = 80


@dataclass(frozen=True)
class Recording:
    """A match as a file told it.

    `missed` counts each seat's missed moves; those rounds are not in the match.
    `notes` says what the reader left out or had to assume.
    """

    match: Match
    missed: tuple[int, int] = (0, 0)
    notes: tuple[str, ...] = ()


def plain(text: str, limit: int = MAX_NAME) -> str:
    """Somebody's text as one short line that cannot drive a terminal."""
    line = printable(" ".join(text[: 4 * limit].split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def player_names(first: object, second: object) -> tuple[str, str]:
    """The names that a file gives, or the seats' numbers where it gives none."""

    def name(given: object, seat: int) -> str:
        return (plain(given) if isinstance(given, str) else "") or f"seat {seat}"

    return name(first, 0), name(second, 1)
