"""Where a CSV's title and header end, and its moves begin."""

from difflib import get_close_matches

from arena.errors import ArenaError
from arena.studying.readers.cells import (
    DASHES,
    SPELLINGS,
    Row,
    as_move,
    is_missed,
    is_whole_game,
    quote,
)
from policies.rules import SIGN_NAMES


def first_round(rows: list[Row], columns: list[int]) -> int:
    """The index of the first row that has only moves in those columns. The header is above it."""

    def is_round(row: Row) -> bool:
        cells = [row.cell(column) for column in columns]
        # With one column of moves, a blank there could as well be beside a title.
        return any(cells) and all(is_missed(c) or as_move(c) or is_whole_game(c) for c in cells)

    start = next((index for index, row in enumerate(rows) if is_round(row)), 0)
    if start:
        return start
    # Players may be called 1 and 2, or R and S, above moves that are all spelled another way.
    first, later = _spellings(rows[:1], columns), _spellings(rows[1:], columns)
    renamed = len(rows) > 5 and len(first) == len(later) == 1 and first != later
    # pandas heads its index with a blank, and unnamed columns with 0 and 1.
    return int(renamed or rows[0].cells == ["", "0", "1"])


def refuse_damaged_header(rows: list[Row], start: int, columns: list[int]) -> None:
    """A mistyped round must not pass for the header or a title, and so be lost."""
    used = _spellings(rows[start:], columns)

    def resembles_move(cell: str) -> bool:
        if move := as_move(cell):
            return move.spelling in used
        if not any(map(str.isalpha, cell)):
            return "digit" in used or not any(map(str.isdigit, cell))
        return "word" in used and bool(get_close_matches(cell.lower(), SIGN_NAMES, cutoff=0.75))

    for index, row in enumerate(rows[:start]):
        cells = [row.cell(column) for column in columns]
        damaged = any(cell in DASHES for cell in cells)
        damaged |= all(cells) and bool(_spellings([row], columns) & used)
        if index == start - 1:
            damaged |= any(cells) and all(map(resembles_move, cells))
            others = set(range(len(row.cells))) - set(columns)
            damaged |= any(counts_up(rows[index : start + 2], column) for column in others)
            # With a row a player, the first two rows share their round's number or their game's.
            is_paired = any(row.cell(c) == rows[start].cell(c) != "" for c in others)
            damaged |= index > 0 and len(columns) == 1 and is_paired
        if damaged and (bad := [c for c in cells if not (as_move(c) or is_missed(c))]):
            raise ArenaError(
                f"line {row.line}: {quote(bad[0])} is no move; {SPELLINGS}, "
                "or if this is the header, name its columns with --columns"
            )


def counts_up(rows: list[Row], column: int) -> bool:
    """Whether the column numbers those rows, from 0 or from 1."""
    return len(rows) > 1 and any(
        all(row.cell(column) == str(number) for number, row in enumerate(rows, first))
        for first in (0, 1)
    )


def _spellings(rows: list[Row], columns: list[int]) -> set[str]:
    moves = (as_move(row.cell(column)) for row in rows for column in columns)
    return {move.spelling for move in moves if move}
