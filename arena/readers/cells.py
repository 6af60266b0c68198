"""Splitting a CSV into rows, and reading one cell as a move."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from arena.errors import ArenaError
from arena.matches.limits import MAX_ROUNDS
from policies.rules import SIGN_NAMES

MAX_CHARACTERS = 16 * 2**20
MAX_COLUMNS = 32
MAX_LINE = 4096
SIGN_LETTERS = "rpskl"
MISSED = ("", "-", "\N{EN DASH}", "\N{EM DASH}")


class Move(NamedTuple):
    """A sign, and whether it was spelled as a digit, a letter or a word."""

    sign: int
    spelling: str


class Row(NamedTuple):
    """The cells of a line that is not empty."""

    line: int
    cells: list[str]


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


def split_rows(text: str) -> list[Row]:
    """The rows, split at whichever separator reveals the most rounds."""
    if len(text) > MAX_CHARACTERS:
        raise ArenaError(f"it is over {MAX_CHARACTERS // 2**20} MB, the limit for a CSV of moves")

    def rounds(separator: str) -> int:
        found = 0
        try:
            for row in islice(_rows(text[: 16 * MAX_LINE], separator), 200):
                found += sum(as_move(cell) is not None for cell in row.cells) >= 2
        except ArenaError:
            pass  # Reported below, if this separator is still the best.
        return found

    return list(_rows(text, max(",;\t| ", key=rounds)))


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    line, count = 1, 0
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw[:MAX_COLUMNS]]
            if "".join(raw[MAX_COLUMNS:]).strip():
                raise ArenaError(
                    f"line {line} has over {MAX_COLUMNS} cells; give a row a round, not a column"
                )
            if any(cells):
                count += 1
                if count > MAX_ROUNDS + 100:  # Room for a title and a header.
                    raise ArenaError(f"it has more than {MAX_ROUNDS:,} rounds, the limit")
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ArenaError(f"line {line} is damaged ({error}); check its quotes") from None


def _lines(text: str) -> Iterator[str]:
    for number, line in enumerate(io.StringIO(text), 1):
        if len(line) > MAX_LINE:
            raise ArenaError(f"line {number} is over {MAX_LINE} characters; give a row a round")
        if number > 12 * MAX_ROUNDS:  # A spreadsheet may save its million empty rows.
            raise ArenaError(f"it has more than {12 * MAX_ROUNDS:,} lines, the limit")
        yield line
