"""Reading recorded games from Kaggle's replays, CSVs of moves, stores and folders of those."""

from arena.readers.read import read_recording
from arena.readers.recording import Recording
from arena.readers.sources import Games, Skipped, recordings, seat_of, skipped_lines

__all__ = [
    "Games",
    "Recording",
    "Skipped",
    "read_recording",
    "recordings",
    "seat_of",
    "skipped_lines",
]
