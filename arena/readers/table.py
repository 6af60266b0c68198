"""The reader of CSVs with a row a round and a column a player."""

from collections import Counter
from difflib import get_close_matches

from arena.errors import ArenaError
from arena.matches.limits import MAX_ROUNDS
from arena.matches.match import Match
from arena.readers.cells import MISSED, Move, Row, as_move, split_rows
from arena.readers.recording import Recording, player_names
from arena.text import plain
from policies.rules import SIGN_NAMES, Rules

_SPELLINGS = "write 0, 1, 2 or R, P, S or rock, paper, scissors, and - for a missed move"
_ROUND_HEADINGS = ("round", "step", "turn", "index", "#")


def read_table(text: str, signs: int | None = None) -> Recording:
    """The match in the text of a CSV. `signs` is inferred when it is not given."""
    rows = split_rows(text)
    columns = _player_columns(rows)
    start = _first_round(rows, columns)
    header = rows[start - 1].cells if start else []
    # A title fills one cell, so it is no header.
    names = _pair(header, columns) if all(_pair(header, columns)[1:]) else ["", ""]
    rounds = _rounds(rows[start:], columns)
    if len(rounds) > MAX_ROUNDS:
        raise ArenaError(f"it has more than {MAX_ROUNDS:,} rounds, the limit")

    notes = []
    if start > bool(names[1]):
        notes.append(f"The rounds start on line {rows[start].line}, below a title.")
    if any(len(name) == 1 or as_move(name) for name in names):
        notes.append(f"Line {rows[start - 1].line} is read as the players' names, not as a round.")
    if sum(map(bool, rows[start].cells)) > 2:
        notes.append(f"The moves are those of columns {columns[0] + 1} and {columns[1] + 1}.")
    if signs is None:
        signs = _signs({move for _, pair in rounds for move in pair if move})
    if signs != 3:
        notes.append(f"Read as a game of {signs} signs.")
    _check_signs(rounds, signs)

    played = [(a.sign, b.sign) for _, (a, b) in rounds if a and b]
    first, second = (sum(pair[seat] is None for _, pair in rounds) for seat in (0, 1))
    if first or second:
        notes.append(f"Rounds with a missed move are left out: {len(rounds) - len(played)}.")
    moves = bytes(a for a, _ in played), bytes(b for _, b in played)
    rules = Rules(signs, max(len(played), 1), threshold=1)
    return Recording(Match(player_names(*names), rules, None, moves), (first, second), tuple(notes))


def _pair(cells: list[str], columns: list[int]) -> list[str]:
    return [cells[column] if column < len(cells) else "" for column in columns]


def _player_columns(rows: list[Row]) -> list[int]:
    """The two columns of moves, among any that count rounds or keep score."""
    body = [row.cells for row in rows if sum(as_move(cell) is not None for cell in row.cells) >= 2]
    if not body:
        where = f"; line {rows[-1].line} reads {_quote(','.join(rows[-1].cells))}" if rows else ""
        raise ArenaError(f"no row holds two moves{where}; give a column a player and {_SPELLINGS}")
    found: dict[int, bool] = {}
    counters = []
    for column in range(max(map(len, body))):
        cells = [c for row in body if (c := _pair(row, [column])[0]) not in MISSED]
        moves = [move for move in map(as_move, cells) if move]
        if 2 * len(moves) > len(body):
            found[column] = all(move.spelling == "digit" for move in moves)
            heading = _pair(rows[0].cells, [column])[0].lower()
            if heading in _ROUND_HEADINGS or (len(cells) > 2 and _counts_up(cells)):
                counters.append(column)
    spelled = [column for column, digits in found.items() if not digits]
    for columns in (list(found), spelled, [c for c in found if c not in counters]):
        if len(columns) == 2 and not set(columns) & set(counters if len(body) > 3 else ()):
            return columns
    numbers = ", ".join(str(column + 1) for column in found if column not in counters) or "none"
    raise ArenaError(
        f"exactly two columns must hold moves, but these do: {numbers}; keep a column a player"
    )


def _counts_up(cells: list[str]) -> bool:
    return any(cells == [str(first + n) for n in range(len(cells))] for first in (0, 1))


def _first_round(rows: list[Row], columns: list[int]) -> int:
    """The index of the first row below the title and the header."""

    def is_round(row: Row) -> bool:
        cells = _pair(row.cells, columns)
        return any(cells) and all(cell in MISSED or as_move(cell) for cell in cells)

    start = next((index for index, row in enumerate(rows) if is_round(row)), 0)
    if start == 0:
        return int(_is_header_of_moves(rows, columns))

    # A damaged round must not pass for a header or a title.
    used = _spellings(rows[start:], columns)
    for index, row in enumerate(rows[:start]):
        if len(row.cells) > 2 and any(cell.lower() in _ROUND_HEADINGS for cell in row.cells):
            return index + 1
        cells = _pair(row.cells, columns)
        damaged = "-" in cells or (all(cells) and bool(_spellings([row], columns) & used))
        if 0 < index == start - 1 and all(_pair(rows[index - 1].cells, columns)):
            damaged |= not all(cells) or ("digit" in used and "".join(cells).isdigit())
        if index == start - 1:
            damaged |= _is_garbled_round(rows[index : start + 2], columns, used)
        if damaged and (bad := [c for c in cells if not as_move(c) and c not in MISSED]):
            raise ArenaError(
                f"line {row.line}: {_quote(bad[0])} is no move; {_SPELLINGS}, "
                "or if this is the header, give the players names unlike moves and numbers"
            )
    return start


def _is_garbled_round(rows: list[Row], columns: list[int], used: set[str]) -> bool:
    """Whether the first row, though it lacks moves, looks like the rounds below it."""

    def is_near_move(cell: str) -> bool:
        if not any(map(str.isalpha, cell)):
            return "digit" in used or not any(map(str.isdigit, cell))
        return "word" in used and bool(get_close_matches(cell.lower(), SIGN_NAMES, cutoff=0.75))

    cells = _pair(rows[0].cells, columns)
    others = set(range(len(rows[0].cells))) - set(columns)
    numbered = len(rows) > 1 and any(
        _counts_up([_pair(row.cells, [column])[0] for row in rows]) for column in others
    )
    return numbered or (all(cells) and all(map(is_near_move, cells)))


def _is_header_of_moves(rows: list[Row], columns: list[int]) -> bool:
    """Whether a first row that looks like a round names the players."""
    # pandas heads its index with a blank, and unnamed columns with 0 and 1.
    if [row.cells[0] for row in rows[:2]] == ["", "0"] and rows[0].cells[1:] == ["0", "1"]:
        return True
    # Players may be called 1 and 2, or R and S, above moves that are all spelled another way.
    first, later = _spellings(rows[:1], columns), _spellings(rows[1:], columns)
    return len(rows) > 5 and len(first) == len(later) == 1 and first != later


def _spellings(rows: list[Row], columns: list[int]) -> set[str]:
    cells = (cell for row in rows for cell in _pair(row.cells, columns))
    return {move.spelling for move in map(as_move, cells) if move}


def _rounds(rows: list[Row], columns: list[int]) -> list[tuple[int, list[Move | None]]]:
    """Each round's line and two moves, of which a missed one is None."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    rounds = []
    for line, cells in rows:
        if len(cells) <= columns[1] or any(cells[width:]):
            raise ArenaError(
                f"line {line} has {len(cells)} cell{'s' * (len(cells) > 1)} where the others "
                f"have {width}; give a row a round, and write - for a missed move"
            )
        for column in columns:
            if cells[column] not in MISSED and not as_move(cells[column]):
                raise ArenaError(
                    f"line {line}, column {column + 1}: {_quote(cells[column])} is no move; "
                    + _SPELLINGS
                )
        rounds.append((line, [as_move(cells[column]) for column in columns]))
    return rounds


def _signs(moves: set[Move]) -> int:
    """Digits alone show five signs only when all occur: 1, 2, 3 may mean rock, paper, scissors."""
    named = any(move.sign > 2 and move.spelling == "word" for move in moves)
    return 5 if named or len({move.sign for move in moves}) == 5 else 3


def _check_signs(rounds: list[tuple[int, list[Move | None]]], signs: int) -> None:
    for line, pair in rounds:
        for move in pair:
            if move and move.sign >= signs:
                raise ArenaError(
                    f"line {line} has the sign {move.sign}, which a game of {signs} signs lacks; "
                    "number the moves from 0 (rock), or give the number of signs with --signs"
                )


def _quote(cell: str) -> str:
    return repr(plain(cell, 30))
