"""The earlier ways in, for the callers that have yet to move to `read_games`."""

from typing import Any

from arena.errors import ArenaError
from arena.studying.readers.cells import Columns as Columns
from arena.studying.readers.games import Games, read_games
from arena.studying.readers.recording import Recording, Skipped


class ManyGamesError(ArenaError):
    """One game was asked for, of a file that has many."""


def read_recording(path: Games, **options: Any) -> Recording:
    """The one game of a file."""
    if not (found := read_games(path, **options)).is_single:
        raise ManyGamesError("it holds many games; choose one with --match")
    return found.games[0]


def recordings(source: Games, skipped: list[Skipped], **options: Any) -> list[Recording]:
    """The games of a source."""
    found = read_games(source, **options)
    skipped += found.skipped
    return found.games
