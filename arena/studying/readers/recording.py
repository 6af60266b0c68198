"""What every reader gives."""

from dataclasses import dataclass
from typing import NamedTuple

from arena.running.match import Match
from arena.showing.text import plain


class Listing(NamedTuple):
    """What a leaderboard knows of a seat: its submission's and team's ids, and its rating."""

    submission: int | None = None
    team: int | None = None
    rating: float | None = None


@dataclass(frozen=True)
class Recording:
    """A match as a file told it.

    `missed` counts each seat's missed moves; those rounds are not in the match.
    `notes` says what the reader left out or had to assume. `origin` says where the game
    is, and `episode` is Kaggle's id for it.
    """

    match: Match
    missed: tuple[int, int] = (0, 0)
    notes: tuple[str, ...] = ()
    origin: str = ""
    episode: str | None = None
    listings: tuple[Listing, Listing] = (Listing(), Listing())

    def aliases(self, seat: int) -> list[str]:
        """All that a user may call that seat: its name, and its submission's and team's ids."""
        submission, team, _ = self.listings[seat]
        return [self.match.players[seat], *(str(id_) for id_ in (submission, team) if id_)]


def player_names(first: object, second: object) -> tuple[str, str]:
    """The names that a file gives, or the seats' numbers where it gives none."""

    def name(given: object, seat: int) -> str:
        return (plain(given) if isinstance(given, str) else "") or f"seat {seat}"

    return name(first, 0), name(second, 1)
