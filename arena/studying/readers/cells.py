"""Splitting a CSV into rows, and reading one cell as a move."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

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
SPELLINGS = "write 0, 1, 2 or R, P, S or rock, paper, scissors, and - for a missed move"

_MISSED = {"", *DASHES, "none", "na", "n/a", "nan"}
# Digits must outrun any number, such as a timestamp.
_WHOLE_GAME = re.compile(rf"(?!-+$)([{SIGN_LETTERS}-]{{5,}}|[0-4-]{{20,}})", re.IGNORECASE)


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


_MOVES = {
    # pandas writes 1.0 for 1 in a column that has a blank.
    **{f"{sign}{tail}": Move(sign, "digit") for sign in range(5) for tail in ("", ".0", ",0")},
    **{letter: Move(sign, "letter") for sign, letter in enumerate(SIGN_LETTERS)},
    **{word: Move(sign, "word") for sign, word in enumerate(SIGN_NAMES)},
    "scissor": Move(2, "word"),
}


def as_move(cell: str) -> Move | None:
    """The move that a cell spells, if any."""
    return _MOVES.get(cell.lower())


def is_missed(cell: str) -> bool:
    """Whether the cell says that no move was made."""
    return cell.lower() in _MISSED


def is_whole_game(cell: str) -> bool:
    """Whether the cell holds all of a player's moves, a character each."""
    return bool(_WHOLE_GAME.fullmatch(cell))


def quote(cell: str) -> str:
    """A cell, for a message."""
    return repr(plain(cell, 30))


def split_rows(text: str) -> list[Row]:
    """The rows, split at whichever separator reveals the most moves."""

    def moves(separator: str) -> int:
        found = 0
        with suppress(ArenaError):  # Reported below, if this separator is still the best.
            for _, cells in islice(_rows(text[: 2 * MAX_LINE], separator), 200):
                if len(cells) > 1:
                    found += sum(bool(as_move(cell) or is_whole_game(cell)) for cell in cells)
        return found

    # The comma loses a tie, since it may be a decimal comma.
    best = max(";\t|, ", key=moves)
    return list(_rows(text, best if moves(best) else ","))


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    line, rows, cells = 1, 0, 0
    try:
        for raw in reader:
            if "".join(raw).strip():
                rows, cells = rows + 1, cells + len(raw)
                if rows > MAX_ROWS or cells > MAX_CELLS:
                    raise ArenaError(
                        f"it has more than {MAX_ROWS:,} rows or {MAX_CELLS:,} cells, the limit"
                    )
                yield Row(line, [cell.strip() for cell in raw])
            line = reader.line_num + 1
    except csv.Error as error:
        raise ArenaError(f"line {line} is damaged ({error}); check its quotes") from None


def _lines(text: str) -> Iterator[str]:
    for number, line in enumerate(io.StringIO(text), 1):
        if len(line) > MAX_LINE:
            raise ArenaError(f"line {number} is over {MAX_LINE:,} characters, the limit")
        if number > MAX_LINES:
            raise ArenaError(f"it has more than {MAX_LINES:,} lines, the limit")
        yield line
