"""What every reader gives."""

from dataclasses import dataclass

from arena.matches.match import Match
from arena.text import plain


@dataclass(frozen=True)
class Recording:
    """A match as a file told it.

    `missed` counts each seat's missed moves; those rounds are not in the match.
    `notes` says what the reader left out or had to assume.
    """

    match: Match
    missed: tuple[int, int] = (0, 0)
    notes: tuple[str, ...] = ()


def player_names(first: object, second: object) -> tuple[str, str]:
    """The names that a file gives, or the seats' numbers where it gives none."""

    def name(given: object, seat: int) -> str:
        return (plain(given) if isinstance(given, str) else "") or f"seat {seat}"

    return name(first, 0), name(second, 1)
