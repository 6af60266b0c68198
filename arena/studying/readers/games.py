"""`read_games`, through which every command reads recorded matches."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from arena.errors import ArenaError
from arena.measuring.result import Result
from arena.running.match import Match
from arena.showing.progress import progress_bar
from arena.showing.text import counted, printable
from arena.studying.readers.cells import Columns, Hints
from arena.studying.readers.opening import File, explained, files_in, games_in, members
from arena.studying.readers.recording import Recording, Skipped, player_names, skipped_lines
from arena.studying.readers.replay import with_sidecar

Games: TypeAlias = "Match | Recording | Result | str | os.PathLike[str] | Iterable[Games]"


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
    """Each distinct game of a match, a result, a file, a folder, or a list of those.

    `match` chooses one game of a file. `signs`, `columns` and `moves` say how to read a table.
    A file that was named and cannot be read is an `ArenaError`, as is a source without any game.
    """
    is_file = isinstance(source, str | os.PathLike) and not Path(source).expanduser().is_dir()
    if match is not None and not is_file:
        raise ArenaError("--match is for one match, not for many; name one file, or leave it out")
    reader, parts = _Reader(Hints.of(signs, columns, moves), match), list(_parts(source))
    files = sum(isinstance(part, File) for part in parts)
    with progress_bar(progress and files > 1, files, "files read") as advance:
        for number, part in enumerate(parts, 1):
            if isinstance(part, Recording):
                reader.add(replace(part, origin=part.origin or f"match {number}"), Counter())
            else:
                reader.read(part)
                advance()
    games, skipped = list(reader.games.values()), reader.skipped
    if not games and skipped:
        raise ArenaError("no game could be read; {}: {}".format(*skipped[0]))
    if not games:
        where = " or ".join(map(str, source if isinstance(source, list) else [source]))
        raise ArenaError(printable(f"there is no game in {where or '[]':.200}; give recorded ones"))
    if len(games) == 1 and (is_file or isinstance(source, Match | Recording)):
        return Recordings([games[0].noting(*skipped_lines(skipped))], skipped, True)
    return Recordings(games, skipped, False)


def _parts(source: Games, has_siblings: bool = False) -> Iterator[Recording | File]:
    if isinstance(source, Recording):
        yield source
    elif isinstance(source, Match):
        yield Recording(source)
    elif isinstance(source, Result):
        yield from map(Recording, source.matches)
    elif isinstance(source, str | os.PathLike):
        if (path := Path(source).expanduser()).is_dir():
            yield from files_in(path, os.path.join(source, "") if has_siblings else "")
        else:
            yield File(path, printable(os.fspath(source)), is_named=True)
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        parts = list(source)
        for part in parts:
            yield from _parts(part, has_siblings or len(parts) > 1)
    else:
        raise ArenaError(
            f"this {type(source).__name__} holds no games; give a result, a match, "
            "or the path of a store, a replay, a table or a folder"
        )


class _Reader:
    """Gathers games. Whatever it meets ends in `games` or in `skipped`."""

    def __init__(self, hints: Hints, match: int | None) -> None:
        self.hints, self.match = hints, match
        self.games: dict[Hashable, Recording] = {}
        self.skipped: list[Skipped] = []

    def read(self, file: File) -> None:
        """Add the games of a file, or of each file in an archive."""
        with self._blaming(file.name, file.is_named), ExitStack() as open_files:
            if (inside := members(file, open_files)) is not None:
                if self.match is not None:
                    raise ArenaError("--match cannot choose in an archive; unpack it")
                for member in inside:
                    self.read(member)
                return
            unit, games = games_in(file, self.hints, open_files)
            if self.match is not None and self.match not in games:
                raise ArenaError(
                    f"it has no {unit} {self.match}, but {counted(len(games), unit)}, numbered "
                    f"from {min(games)} to {max(games)}; choose one of those with --match"
                )
            numbers = list(games) if self.match is None else [self.match]
            alike: Counter[Hashable] = Counter()
            for number in numbers:
                is_alone = len(games) == 1 and unit == "game"
                origin = file.name if is_alone else f"{file.name}, {unit} {number}"
                # The fault of a file's only game is the file's.
                with self._blaming(origin, False) if len(numbers) > 1 else nullcontext():
                    self.add(replace(games[number](), origin=origin), alike, file)

    def add(self, game: Recording, alike: Counter[Hashable], file: File | None = None) -> None:
        """Keep a game, unless it is a copy. `alike` counts the games of its file so far."""
        match = replace(game.match, players=player_names(*game.match.players))
        sides = frozenset(zip(match.players, match.moves, strict=True))
        key = game.episode, match.seed, sides, match.forfeits
        # Two games of one table may go alike. A copy of the table then repeats both.
        alike[key] += game.episode is None and match.seed is None
        if earlier := self.games.get((key, alike[key])):
            self.skipped.append(Skipped(game.origin, f"it is the same episode as {earlier.origin}"))
        else:
            game = replace(game, match=match)
            if match.rounds < (rounds := match.rules.rounds) and not match.forfeits:
                game = game.noting(f"The match stops after {match.rounds} of its {rounds} rounds.")
            self.games[key, alike[key]] = with_sidecar(game, file.path) if file else game

    @contextmanager
    def _blaming(self, name: str, is_fatal: bool) -> Iterator[None]:
        try:
            with explained():
                yield
        except ArenaError as error:
            if is_fatal:
                raise ArenaError(printable(f"{name}: {error}")) from None
            self.skipped.append(Skipped(name, printable(str(error))))
