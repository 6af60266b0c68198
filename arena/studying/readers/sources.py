"""An earlier way in, for the callers that have yet to move to `read_games`."""

from pathlib import Path


def game_files(folder: Path) -> list[Path]:
    """The files in a folder and below it."""
    return list(filter(Path.is_file, folder.rglob("*")))
