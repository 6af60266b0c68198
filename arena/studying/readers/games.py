"""`read_games`, through which every command reads recorded matches."""

import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError
from arena.running.match import Match
from arena.showing.text import plain
from arena.studying.readers.read import Columns, read_recording
from arena.studying.readers.recording import Recording
from arena.studying.readers.sources import Games, Skipped, recordings


class Recordings(NamedTuple):
    """The games that were read, and what was passed over.

    `is_single` says that the source names one game, unlike a folder that happens to hold one.
    """

    games: list[Recording]
    skipped: list[Skipped]
    is_single: bool


def read_games(
    source: Games,
    *,
    match: int | None = None,
    signs: int | None = None,
    columns: Columns = None,
    moves: Columns = None,
    progress: bool = False,
) -> Recordings:
    """Each distinct game of a match, a result, a file, a folder, or a list of those."""
    is_file = isinstance(source, str | os.PathLike) and not Path(source).expanduser().is_dir()
    if match is not None:
        if not is_file:
            raise ArenaError(
                "--match is for one match, not for many; name one file, or leave it out"
            )
        one = read_recording(str(source), match=match, signs=signs, columns=columns)
        return Recordings([one], [], True)
    skipped: list[Skipped] = []
    first: dict[object, Recording] = {}
    seen: Counter[object] = Counter()
    for n, game in enumerate(recordings(source, signs=signs, columns=columns, skipped=skipped), 1):
        names = plain(game.match.players[0]), plain(game.match.players[1])
        played = replace(game.match, players=names)
        game = replace(game, match=played, origin=game.origin or f"match {n}")
        key = game.episode or (played.seed, names), played.moves
        place = key, game.origin.rpartition(", game ")[0] or n
        seen[place] += 1
        if (earlier := first.setdefault((key, seen[place]), game)) is not game:
            skipped.append(Skipped(game.origin, f"it is the same episode as {earlier.origin}"))
    is_single = (is_file or isinstance(source, Match)) and len(first) == 1 and not skipped
    return Recordings(list(first.values()), skipped, is_single)
