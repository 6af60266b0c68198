"""What every reader gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from arena.running.match import Match
from arena.showing.text import counted, plain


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

    def noting(self, *notes: str) -> "Recording":
        """The same, with more notes."""
        return replace(self, notes=(*self.notes, *notes))


class Skipped(NamedTuple):
    """A file, or one game in it, that was left out, and why."""

    file: str
    reason: str


def player_names(first: object, second: object) -> tuple[str, str]:
    """The names that a file gives, or the seats' numbers where it gives none."""

    def name(given: object, seat: int) -> str:
        return (plain(given) if isinstance(given, str) else "") or f"seat {seat}"

    return name(first, 0), name(second, 1)


def seat_of(recording: Recording, team: str | int) -> int | None:
    """The seat of a team, given by its name in any case or by its or its submission's id."""
    for fold in (str, str.casefold):
        for seat in (0, 1):
            if fold(plain(str(team))) in map(fold, recording.aliases(seat)):
                return seat
    return None


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    """Lines that name all that was skipped, a line for each reason."""
    files: dict[str, list[str]] = {}
    for file, reason in skipped:
        files.setdefault(reason, []).append(file)
    lines = [f"{'; '.join(names)}: {reason}" for reason, names in files.items()]
    return [f"Skipped {counted(len(skipped), 'item')}:", *lines] if lines else []
