"""Reading recorded games from Kaggle's replays, tables of moves, stores and folders of those."""

from arena.studying.readers.cells import Columns
from arena.studying.readers.games import Games, Recordings, read_games
from arena.studying.readers.recording import Recording, Skipped, seat_of, skipped_lines

__all__ = [
    "Columns",
    "Games",
    "Recording",
    "Recordings",
    "Skipped",
    "read_games",
    "seat_of",
    "skipped_lines",
]
