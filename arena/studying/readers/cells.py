"""Splitting a CSV into rows, and reading one cell as a move."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple, Self

from arena.errors import ArenaError
from arena.running.limits import MAX_ROUNDS
from arena.showing.text import plain
from policies.rules import SIGN_NAMES

MAX_LINES = 12 * MAX_ROUNDS  # A spreadsheet may save its million empty rows.
MAX_ROWS = 5 * MAX_ROUNDS
MAX_CELLS = 50 * MAX_ROUNDS
MAX_LINE = 3 * MAX_ROUNDS
SIGN_LETTERS = "rpskl"
DASHES = ("-", "\N{EN DASH}", "\N{EM DASH}")
SPELLINGS = (
    "write 0, 1, 2 or R, P, S or rock, paper, scissors, and - for a missed move, "
    "or give the file's own three with --moves"
)

_MISSED = {"", *DASHES, "none", "null", "na", "n/a", "nan"}
_NUMBER = re.compile(r"(?:\w+ )?(\d{1,18})(?:\.0)?")
# A line drawn under a header. Two lone dashes are a round that both players missed.
_RULE = re.compile(r"[-=_:+`\N{EN DASH}\N{EM DASH}]{3,}")

Columns = str | Sequence[str | int] | None
"""Names or numbers: a list, or one text with commas."""


class Move(NamedTuple):
    """A sign, and whether it was spelled as a digit, a letter or a word."""

    sign: int
    spelling: str


class Row(NamedTuple):
    """The cells of a line that is not empty."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """The cell in that column, which is blank past the row's end."""
        return self.cells[column] if column < len(self.cells) else ""

    def number(self, column: int) -> int | None:
        """The whole number in that column, which may be written `2.0` or `Round 2`."""
        found = _NUMBER.fullmatch(self.cell(column))
        return int(found[1]) if found else None

    def label(self, column: int) -> str:
        """The cell as the name of a round or a game: `02` and `2.0` are both `2`."""
        number = self.number(column) if self.cell(column)[:1].isdecimal() else None
        return self.cell(column) if number is None else str(number)


class Hints(NamedTuple):
    """What the user has said of a table: its `signs`, its `columns`, and how it spells `moves`."""

    signs: int | None
    columns: list[str]
    moves: dict[str, Move]

    @classmethod
    def of(cls, signs: int | None = None, columns: Columns = None, moves: Columns = None) -> Self:
        """From the options. The user's moves replace the usual ones of the same spelling."""
        if signs not in (None, 3, 4, 5):
            raise ArenaError(f"signs must be 3, 4 or 5, not {signs!r}")
        own = _spelled(words := _listed(moves))
        if words and not (3 <= len(own) == len(words) <= 5 and signs in (None, len(own))):
            raise ArenaError(
                "--moves takes one word or number for each sign, all different: "
                "rock, paper, scissors, then any Spock and lizard, as in --moves 1,2,3"
            )
        usual = _spelled("01234") | _spelled(SIGN_LETTERS) | _spelled(SIGN_NAMES)
        usual["scissor"] = usual["scissors"]
        replaced = {move.spelling for move in own.values()}
        known = {text: move for text, move in usual.items() if move.spelling not in replaced} | own
        # pandas writes 1.0 for 1 in a column that has a blank.
        known |= {n + tail: known[n] for n in known if n.isdecimal() for tail in (".0", ",0")}
        return cls(len(own) if len(own) > 3 else signs, _listed(columns), known)

    def move(self, cell: str) -> Move | None:
        """The move that a cell spells, if any."""
        return self.moves.get(cell.lower())

    def is_whole_game(self, cell: str) -> bool:
        """Whether the cell holds all of a player's moves, a character each."""
        played = set(cell) - {"-"}
        # Digits must outrun any number, such as a timestamp.
        least = 5 if any(map(str.isalpha, played)) else 20
        return len(cell) >= least and bool(played) and all(map(self.move, played))

    def is_played(self, cell: str) -> bool:
        """Whether the cell holds a move, or all of a player's."""
        return bool(self.move(cell)) or self.is_whole_game(cell)


def _listed(given: Columns) -> list[str]:
    parts = given.split(",") if isinstance(given, str) else given or ()
    return [text for part in parts if (text := str(part).strip())]


def _spelled(texts: Sequence[str]) -> dict[str, Move]:
    return {
        text.lower(): Move(
            sign, "word" if text[1:].isalpha() else "letter" if text.isalpha() else "digit"
        )
        for sign, text in enumerate(texts)
    }


def is_missed(cell: str) -> bool:
    """Whether the cell says that no move was made."""
    return cell.lower() in _MISSED


def quote(cell: str) -> str:
    """A cell, for a message."""
    return repr(plain(cell, 30))


def split_rows(text: str, hints: Hints) -> list[Row]:
    """The rows, split at whichever separator reveals the most moves."""

    if text.count("\n") > MAX_LINES:
        raise ArenaError(f"it has more than {MAX_LINES:,} lines, the limit")
    if max(map(len, text.split("\n"))) > MAX_LINE:
        raise ArenaError(f"it has a line of over {MAX_LINE:,} characters, the limit")
    sample = text.lstrip()[: 2 * MAX_LINE]

    def moves(separator: str) -> int:
        found = 0
        with suppress(ArenaError):  # Reported below, if this separator is still the best.
            for _, cells in islice(_rows(sample, separator), 200):
                if len(cells) > 1:
                    found += sum(map(hints.is_played, cells))
        return found

    # The comma loses a tie, since it may be a decimal comma.
    best = max(";\t|, ", key=moves)
    return list(_rows(text, best if moves(best) else ","))


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line, rows, cells = 1, 0, 0
    try:
        for raw in reader:
            if (joined := "".join(raw).strip()) and not _RULE.fullmatch(joined):
                rows, cells = rows + 1, cells + len(raw)
                if rows > MAX_ROWS or cells > MAX_CELLS:
                    raise ArenaError(
                        f"it has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells, the limit"
                    )
                yield Row(line, [cell.strip() for cell in raw])
            line = reader.line_num + 1
    except csv.Error as error:
        raise ArenaError(f"line {line} is no row of a table ({error}); check its quotes") from None
