"""The recorded games of anything that holds some, one at a time."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias, runtime_checkable

from arena.errors import ArenaError
from arena.running.match import Match
from arena.showing.text import counted, printable
from arena.studying.readers import sidecar
from arena.studying.readers.read import Columns, UnreadableError, check_signs, opened
from arena.studying.readers.recording import Recording

ENDINGS = (".json", ".csv", ".tsv", ".gz", ".db", ".sqlite", ".sqlite3")
SKIPPED_SHOWN = 10


@runtime_checkable
class HasMatches(Protocol):
    """A result, such as an evaluation."""

    @property
    def matches(self) -> Sequence[Match]:
        """Its matches."""


Games: TypeAlias = "Match | Recording | HasMatches | str | os.PathLike[str] | Iterable[Games]"


class Skipped(NamedTuple):
    """A file, or one game in it, that was left out, and why."""

    file: str
    reason: str


def recordings(
    source: Games,
    *,
    signs: int | None = None,
    columns: Columns = None,
    skipped: list[Skipped] | None = None,
) -> Iterator[Recording]:
    """Each game of a match, a result, a store, a replay, a CSV, a folder, or a list of those.

    `signs` and `columns` are for CSVs. What cannot be read in a folder, or in a file of many
    games, is added to `skipped`. A file that was named and cannot be read is an `ArenaError`,
    and so is a source without any game.
    """
    check_signs(signs)
    skipped = [] if skipped is None else skipped
    before, found = len(skipped), False
    for recording in _walk(source, signs, columns, skipped):
        found = True
        yield recording
    if not found:
        if len(skipped) > before:
            raise ArenaError("no game could be read; {}: {}".format(*skipped[before]))
        parts = source if isinstance(source, list | tuple) else [source]
        paths = [os.fspath(part) for part in parts if isinstance(part, str | os.PathLike)]
        where = " or ".join(paths) or "the list"
        raise ArenaError(
            printable(f"there is no game in {where:.200}; give replays, CSVs of moves or a store")
        )


def game_files(folder: Path) -> list[Path]:
    """The files in a folder and below it that may hold games. Hidden ones are left alone."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.name.lower().endswith(ENDINGS)
        and not path.name.endswith(sidecar.ENDING)
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
        and (path.is_file() or not path.exists())
    )


def seat_of(recording: Recording, team: str) -> int | None:
    """The seat of a team, given by its name in any case or by its or its submission's id."""
    for fold in (str, str.casefold):
        for seat in (0, 1):
            if fold(team) in map(fold, recording.aliases(seat)):
                return seat
    return None


def skipped_lines(skipped: Sequence[Skipped]) -> list[str]:
    """Lines that say what was skipped, or none."""
    if not skipped:
        return []
    lines = [f"{file}: {reason}" for file, reason in skipped[:SKIPPED_SHOWN]]
    more = [f"And {len(skipped) - SKIPPED_SHOWN:,} more."] * (len(skipped) > SKIPPED_SHOWN)
    return [f"Skipped {counted(len(skipped), 'item')}:", *lines, *more]


def _walk(
    source: Games, signs: int | None, columns: Columns, skipped: list[Skipped]
) -> Iterator[Recording]:
    if isinstance(source, Recording):
        yield source
    elif isinstance(source, Match):
        yield Recording(source)
    elif isinstance(source, HasMatches):
        yield from map(Recording, source.matches)
    elif isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.is_dir():
            yield from _in_file(path, os.fspath(source), signs, columns, skipped)
            return
        for file in game_files(path):
            name = printable(file.relative_to(path).as_posix())
            try:
                yield from _in_file(file, name, signs, columns, skipped)
            except ArenaError as error:
                skipped.append(Skipped(name, _reason(error)))
    elif isinstance(source, Iterable):
        for part in source:
            yield from _walk(part, signs, columns, skipped)
    else:
        raise ArenaError(
            f"this {type(source).__name__} holds no games; give a result, a match, "
            "or the path of a store, a replay, a CSV or a folder"
        )


def _in_file(
    path: Path, name: str, signs: int | None, columns: Columns, skipped: list[Skipped]
) -> Iterator[Recording]:
    with opened(path, name, signs, columns) as file:
        for number in file.numbers:
            try:
                yield file.game(number)
            except ArenaError as error:
                if len(file.numbers) == 1:
                    raise
                skipped.append(Skipped(file.origin(number), _reason(error)))


def _reason(error: ArenaError) -> str:
    return error.reason if isinstance(error, UnreadableError) else str(error)
