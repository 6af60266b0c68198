"""Finding the user's seat in each match."""

from collections import Counter
from collections.abc import Sequence

from arena.errors import ArenaError
from arena.showing.text import plain
from arena.studying.readers import Recording, Skipped, seat_of


def require_seat(recording: Recording, team: str) -> int:
    """The team's seat in one match."""
    if (seat := seat_of(recording, team)) is None:
        raise _unknown(team, [recording])
    return seat


def seat_team(
    recordings: Sequence[Recording], team: str | None, skipped: list[Skipped]
) -> tuple[str, list[tuple[Recording, int]], list[str]]:
    """The name of that team or of the one that recurs, its games and seats, and what was assumed.

    The other games are added to `skipped`.
    """
    notes: list[str] = []
    alias = _recurring(recordings, notes) if team is None else plain(team)
    if alias is None:
        return "seat 0", [(recording, 0) for recording in recordings], notes
    seats = [seat_of(recording, alias) for recording in recordings]
    found = [(r, seat) for r, seat in zip(recordings, seats, strict=True) if seat is not None]
    if not found:
        raise _unknown(alias, recordings)
    name = Counter(r.match.players[seat] for r, seat in found).most_common(1)[0][0]
    submissions = Counter(r.listings[seat].submission for r, seat in found)

    games = []
    for recording, seat in zip(recordings, seats, strict=True):
        if seat is None:
            skipped.append(Skipped(recording.origin, f"{name} does not play in it"))
        elif not set(recording.aliases(seat)) & set(recording.aliases(1 - seat)):
            games.append((recording, seat))
        elif len(ids := {each.submission for each in recording.listings}) == 2:
            # Two submissions of one team: ours is the one that was named, or else the commoner.
            ours = max(ids, key=lambda id_: (str(id_) == alias, submissions[id_], id_ or 0))
            games.append((recording, int(recording.listings[1].submission == ours)))
        else:
            skipped.append(Skipped(recording.origin, f"{name} plays itself in it"))
    if not games:
        raise ArenaError(f"{name} plays only itself in these games; explain one file at a time")
    return name, games, notes


def _recurring(recordings: Sequence[Recording], notes: list[str]) -> str | None:
    """The name or id that most games share, or None where no two games share any."""
    counts: Counter[str] = Counter()
    named = 0
    for recording in recordings:
        first, second = ([a for a in recording.aliases(s) if a != f"seat {s}"] for s in (0, 1))
        # A team's game against itself says nothing of whose folder this is.
        telling = [alias for alias in first + second if (alias in first) != (alias in second)]
        counts.update(telling)
        named += bool(telling)
    alias, most = counts.most_common(1)[0] if counts else ("", 0)
    if most < min(2, len(recordings)):
        notes.append("No name recurs, so these are seat 0's results. --team chooses another.")
        return None
    if 2 * most <= named:
        names = _commonest(recordings)
        raise ArenaError(f"no team plays in most of these games; choose one with --team: {names}")
    game = next(r for r in recordings if alias in r.aliases(0) + r.aliases(1))
    seat = int(alias not in game.aliases(0))
    if any(counts[other] == most for other in game.aliases(1 - seat)):
        ours, theirs = game.match.players[seat], game.match.players[1 - seat]
        notes.append(
            f"{theirs} plays as often as {ours}, whose side this takes. --team changes that."
        )
    return alias


def _unknown(team: str, recordings: Sequence[Recording]) -> ArenaError:
    return ArenaError(f"no player is called {plain(team)!r}; give one of {_commonest(recordings)}")


def _commonest(recordings: Sequence[Recording]) -> str:
    counts = Counter(name for r in recordings for name in dict.fromkeys(r.match.players))
    names = ", ".join(repr(plain(name)) for name, _ in counts.most_common(5))
    return names + ", ..." * (len(counts) > 5)
