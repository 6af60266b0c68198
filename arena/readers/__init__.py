"""Reading one match from a Kaggle replay, a CSV of moves or a store."""

from arena.readers.read import read_recording
from arena.readers.recording import Recording

__all__ = ["Recording", "read_recording"]
