"""Where a table's title and header end, and its moves begin."""

import re
from difflib import get_close_matches
from itertools import groupby

from arena.errors import ArenaError
from arena.studying.readers.cells import DASHES, SPELLINGS, Hints, Row, is_missed, quote
from policies.rules import SIGN_NAMES


def first_round(rows: list[Row], columns: list[int], hints: Hints) -> int:
    """The index of the first row that has only moves in those columns. The header is above it."""

    def is_round(row: Row) -> bool:
        cells = [row.cell(column) for column in columns]
        rest = "".join(cell for column, cell in enumerate(row.cells) if column not in columns)
        if len(cells) == 2 and all(map(is_missed, cells)) and rest and not re.search(r"\d", rest):
            return False  # Blanks under a header, and not a round that both players missed.
        # With one column of moves, a blank there could as well be beside a title.
        return any(cells) and all(is_missed(cell) or hints.is_played(cell) for cell in cells)

    start = next((index for index, row in enumerate(rows) if is_round(row)), 0)
    if start:
        return start
    # Players may be called 1 and 2, or R and S, above moves that are all spelled another way.
    first, later = _spellings(rows[:1], columns, hints), _spellings(rows[1:], columns, hints)
    renamed = len(rows) > 5 and len(first) == len(later) == 1 and first != later
    # pandas heads its index with a blank, and unnamed columns with 0 and 1.
    return int(renamed or rows[0].cells == ["", "0", "1"] or rows[0].line == 0)


def header_of(above: list[Row], columns: list[int]) -> list[Row]:
    """The header, then any rows between it and the rounds, such as units or descriptions.

    It is the row that best tells the columns apart. A title or a row of units tells fewer.
    """

    def telling(index: int) -> tuple[int, int, int]:
        row = above[index]
        names, words = {row.cell(column) for column in columns} - {""}, set(row.cells) - {""}
        # Two cells above a header may be a label and its value, such as a date.
        return len(names), len(words), index if len(words) <= 2 else -index

    return above[max(range(len(above)), key=telling) :] if above else []


def refuse_damaged_header(rows: list[Row], start: int, columns: list[int], hints: Hints) -> None:
    """A mistyped round must not pass for the header or a title, and so be lost."""
    used = _spellings(rows[start:], columns, hints)

    def resembles_move(cell: str) -> bool:
        if move := hints.move(cell):
            return move.spelling in used
        if not any(map(str.isalpha, cell)):
            return ("digit" in used and len(cell) < 5) or not any(map(str.isdigit, cell))
        return "word" in used and bool(get_close_matches(cell.lower(), SIGN_NAMES, cutoff=0.75))

    for index, row in enumerate(rows[:start]):
        cells = [row.cell(column) for column in columns]
        damaged = any(cell in DASHES for cell in cells)
        damaged |= all(cells) and bool(_spellings([row], columns, hints) & used)
        if index == start - 1:
            damaged |= any(cells) and all(map(resembles_move, cells))
            others = set(range(len(row.cells))) - set(columns)
            damaged |= any(counts_up(rows[index : start + 2], column) for column in others)
            # With a row a player, the first two rows share their round's number or their game's.
            is_paired = any(row.cell(c) == rows[start].cell(c) != "" for c in others)
            damaged |= index > 0 and len(columns) == 1 and is_paired
        if damaged and (bad := [c for c in cells if not (hints.move(c) or is_missed(c))]):
            raise ArenaError(
                f"line {row.line}: {quote(bad[0])} is no move; {SPELLINGS}. "
                "If this is the header, name its columns with --columns"
            )


def pasted_tables(rows: list[Row], start: int, columns: list[int], hints: Hints) -> list[list[Row]]:
    """The rows, cut above each later header that has a title, or shares just some headings."""

    def is_heading(row: Row) -> bool:
        cells = [row.cell(column) for column in columns]
        is_words = not any(map(str.isdigit, row.cells))
        return is_words and not any(map(hints.is_played, cells)) and not all(map(is_missed, cells))

    tables, header = [rows[:start]], rows[start - 1].cells if start else []
    runs = [(heads, list(run)) for heads, run in groupby(rows[start:], is_heading)]
    for number, (heads, run) in enumerate(runs, 1):
        is_header = heads and number < len(runs) and any({*run[-1].cells} & {*header})
        if is_header and run[0].cells != header:
            tables.append([])
        tables[-1] += run
    return tables


def counts_up(rows: list[Row], column: int) -> bool:
    """Whether the column numbers those rows, from 0 or from 1."""
    return len(rows) > 1 and any(
        all(row.number(column) == number for number, row in enumerate(rows, first))
        for first in (0, 1)
    )


def _spellings(rows: list[Row], columns: list[int], hints: Hints) -> set[str]:
    cells = {row.cell(column) for row in rows for column in columns}
    return {move.spelling for move in map(hints.move, cells) if move}
