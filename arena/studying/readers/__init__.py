"""Reading recorded games from Kaggle's replays, CSVs of moves, stores and folders of those."""

from arena.studying.readers.games import Recordings, read_games
from arena.studying.readers.read import Columns, read_recording
from arena.studying.readers.recording import Recording
from arena.studying.readers.sources import Games, Skipped, recordings, seat_of, skipped_lines

__all__ = [
    "Columns",
    "Games",
    "Recording",
    "Recordings",
    "Skipped",
    "read_games",
    "read_recording",
    "recordings",
    "seat_of",
    "skipped_lines",
]
