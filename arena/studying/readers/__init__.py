"""Reading recorded games from Kaggle's replays, CSVs of moves, stores and folders of those."""

from arena.studying.readers.read import read_recording
from arena.studying.readers.recording import Recording
from arena.studying.readers.sources import Games, Skipped, recordings, seat_of, skipped_lines

__all__ = [
    "Games",
    "Recording",
    "Skipped",
    "read_recording",
    "recordings",
    "seat_of",
    "skipped_lines",
]
