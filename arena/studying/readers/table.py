"""The reader of CSVs, with a row a round, a row a player or a row a game."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.errors import ArenaError
from arena.running.limits import MAX_ROUNDS
from arena.running.match import Match
from arena.showing.text import counted
from arena.studying.readers.cells import (
    SPELLINGS,
    Move,
    Row,
    as_move,
    is_missed,
    is_whole_game,
    quote,
    split_rows,
)
from arena.studying.readers.layout import NAME_THEM, Layout, find_layout
from arena.studying.readers.recording import Recording, player_names
from policies.rules import Rules

SAVED_FORMATS = ("1", "2")


class Cell(NamedTuple):
    """The text of one move, and where it stands."""

    line: int
    column: int
    text: str


Rounds = list[tuple[Cell, Cell]]


class Sheet:
    """The games in the text of a CSV. `signs` is inferred when it is not given.

    `numbers` are the file's own numbers for its games, or else count them from 1.
    """

    def __init__(self, text: str, signs: int | None = None, columns: Sequence[str] = ()) -> None:
        rows = split_rows(text)
        self._layout = layout = find_layout(rows, columns)
        self._has_title = len(rows) - len(layout.body) > all(map(layout.header.cell, layout.moves))
        _check_format(layout)
        _check_widths(layout.body)
        self._row_a_game = _has_row_a_game(layout)
        self._games = _split_games(layout, self._row_a_game)
        self._signs = signs or self._stated_signs() or self._inferred_signs()
        self.numbers = list(self._games)

    def game(self, number: int) -> Recording:
        """One of the games."""
        layout, rows = self._layout, self._games[number]
        if len(layout.moves) == 1:
            names, rounds = _from_row_a_player(layout, rows)
        else:
            headings = [layout.header.cell(column) for column in layout.moves]
            names = headings if headings[1] else ["", ""]  # A title fills one cell.
            rounds = (_from_row_a_game if self._row_a_game else _from_row_a_round)(layout, rows)
        if len(rounds) > MAX_ROUNDS:
            raise ArenaError(f"it has more than {MAX_ROUNDS:,} rounds, the limit")

        pairs = [(self._sign(first), self._sign(second)) for first, second in rounds]
        played = [(a, b) for a, b in pairs if a is not None and b is not None]
        missed = sum(a is None for a, _ in pairs), sum(b is None for _, b in pairs)
        notes = list(self._notes(names))
        if any(missed):
            notes.append(f"Rounds with a missed move are left out: {len(pairs) - len(played)}.")
        moves = bytes(a for a, _ in played), bytes(b for _, b in played)
        rules = Rules(self._signs, max(len(played), 1), threshold=1)
        return Recording(Match(player_names(*names), rules, None, moves), missed, tuple(notes))

    def _notes(self, names: list[str]) -> Iterator[str]:
        layout = self._layout
        first, columns = layout.body[0], [column + 1 for column in layout.moves]
        if self._has_title:
            yield f"The rounds start on line {first.line}, below a title."
        if len(columns) == 1:
            player, move = layout.title(layout.roles["player"]), layout.title(layout.moves[0])
            yield f"Read as a row a player, with names in {player} and moves in {move}."
        else:
            if any(len(name) == 1 or as_move(name) for name in names):
                yield f"Line {layout.header.line} is read as the players' names, not as a round."
            if sum(map(bool, first.cells)) > 2:
                yield f"The moves are those of columns {columns[0]} and {columns[1]}."
        if self._signs != 3:
            yield f"Read as a game of {self._signs} signs."

    def _sign(self, cell: Cell) -> int | None:
        if is_missed(cell.text):
            return None
        if not (move := as_move(cell.text)):
            raise ArenaError(
                f"line {cell.line}, column {cell.column + 1}: {quote(cell.text)} is no move; "
                + SPELLINGS
            )
        if move.sign >= self._signs:
            raise ArenaError(
                f"line {cell.line} has the sign {move.sign}, which a game of {self._signs} signs "
                "lacks; number the moves from 0 (rock), or give the number of signs with --signs"
            )
        return move.sign

    def _stated_signs(self) -> int | None:
        if (column := self._layout.roles.get("signs")) is None:
            return None
        stated = {_whole(row, column) for row in self._layout.body} - {""}
        if len(stated) > 1 or not stated <= {"3", "4", "5"}:
            raise ArenaError("its column 'signs' must hold one of 3, 4 and 5; or give --signs")
        return int(stated.pop()) if stated else None

    def _inferred_signs(self) -> int:
        """Digits show five signs only when all occur: 1, 2, 3 may mean rock, paper, scissors."""
        cells = {row.cell(column) for row in self._layout.body for column in self._layout.moves}
        texts = set().union(*cells) if self._row_a_game else cells
        moves: set[Move] = {move for move in map(as_move, texts) if move}
        named = any(move.sign > 2 and move.spelling == "word" for move in moves)
        return 5 if named or len({move.sign for move in moves}) == 5 else 3


def read_table(text: str, signs: int | None = None, columns: Sequence[str] = ()) -> Recording:
    """The first game in the text of a CSV."""
    sheet = Sheet(text, signs, columns)
    return sheet.game(sheet.numbers[0])


def _check_format(layout: Layout) -> None:
    """`rps play` marks a saved game with its format's version, from version 2."""
    column = layout.roles.get("format")
    if column is not None and _whole(layout.body[0], column) not in SAVED_FORMATS:
        raise ArenaError("it was saved by a newer version of rps play; upgrade rps-ensemble")


def _whole(row: Row, column: int) -> str:
    """The cell of a whole number, which pandas may have saved as 2.0."""
    return row.cell(column).removesuffix(".0")


def _check_widths(rows: list[Row]) -> None:
    """A row with a cell too many may have its moves in the wrong columns."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if any(row.cells[width:]) or len(row.cells) < min(width, 2):
            raise _ragged(row, f"the others have {width}")


def _ragged(row: Row, expected: str) -> ArenaError:
    return ArenaError(
        f"line {row.line} has {counted(len(row.cells), 'cell')} where {expected}; "
        "give a row a round, and write - for a missed move"
    )


def _cell(row: Row, column: int) -> Cell:
    if column >= len(row.cells):
        raise _ragged(row, f"a move is in column {column + 1}")
    return Cell(row.line, column, row.cells[column])


def _has_row_a_game(layout: Layout) -> bool:
    cells = [row.cell(layout.moves[0]) for row in layout.body]
    return len(layout.moves) == 2 and 2 * sum(map(is_whole_game, cells)) > len(cells)


def _split_games(layout: Layout, row_a_game: bool) -> dict[int, list[Row]]:
    column = layout.roles.get("game")
    labels = ["" if column is None else row.cell(column) for row in layout.body]
    if row_a_game:
        games = [[row] for row in layout.body]
    elif len(set(labels)) == len(labels):  # Some people call each round a game.
        return {1: layout.body}
    else:
        grouped: dict[str, list[Row]] = {}
        current = ""
        for label, row in zip(labels, layout.body, strict=True):
            current = label or current  # A merged cell is saved in its first row alone.
            grouped.setdefault(current, []).append(row)
        labels, games = list(grouped), list(grouped.values())
    own = [int(label) for label in labels if label.isdecimal() and len(label) < 19]
    numbers = own if len(set(own)) == len(games) else range(1, len(games) + 1)
    return dict(zip(numbers, games, strict=True))


def _from_row_a_game(layout: Layout, rows: list[Row]) -> Rounds:
    first, second = (_cell(rows[0], column) for column in layout.moves)
    if len(first.text) != len(second.text):
        raise ArenaError(
            f"line {first.line} has {len(first.text)} moves for one player and "
            f"{len(second.text)} for the other; write - for a missed move"
        )
    pairs = zip(first.text, second.text, strict=True)
    return [(first._replace(text=a), second._replace(text=b)) for a, b in pairs]


def _from_row_a_round(layout: Layout, rows: list[Row]) -> Rounds:
    if (column := layout.roles.get("round")) is not None:
        # A table may tell each round twice, once from each side.
        _by_round([row for row in rows if row.cell(column).isdecimal()], column)
    return [(_cell(row, layout.moves[0]), _cell(row, layout.moves[1])) for row in rows]


def _from_row_a_player(layout: Layout, rows: list[Row]) -> tuple[list[str], Rounds]:
    sides: dict[str, list[Row]] = {}
    for row in rows:
        sides.setdefault(row.cell(layout.roles["player"]), []).append(row)
    if len(sides) != 2:
        listed = ", ".join(map(quote, list(sides)[:4])) + ", ..." * (len(sides) > 4)
        raise ArenaError(
            f"only one column holds moves, and {layout.title(layout.roles['player'])} names "
            f"{counted(len(sides), 'player')}, not two ({listed}); spell each name one way, "
            f"head a column of games 'game', or {NAME_THEM}"
        )
    (column,), (first, second) = layout.moves, sides.values()
    if "round" not in layout.roles:
        if len(first) != len(second):
            raise ArenaError(
                f"one player has {counted(len(first), 'row')} and the other {len(second):,}; "
                "number them in a column headed 'round'"
            )
        pairs = zip(first, second, strict=True)
        return list(sides), [(_cell(a, column), _cell(b, column)) for a, b in pairs]

    numbering = layout.roles["round"]
    # A damaged number would part a round's two rows, and both would pass for missed moves.
    odd = [row for row in rows if not re.fullmatch("[0-9]+", _whole(row, numbering))]
    if 0 < 2 * len(odd) < len(rows):
        raise ArenaError(
            f"line {odd[0].line} has the round {quote(odd[0].cell(numbering))}; give its number"
        )
    ours, theirs = (_by_round(side, numbering) for side in (first, second))
    if not ours.keys() & theirs.keys():
        raise ArenaError("no round has a row for both players; give both rows one round's number")
    labels = list(dict.fromkeys(_whole(row, numbering) for row in rows))
    if all(label.isdecimal() for label in labels):
        labels.sort(key=float)

    def move(side: dict[str, Row], label: str) -> Cell:
        return _cell(side[label], column) if label in side else Cell(0, column, "")

    return list(sides), [(move(ours, label), move(theirs, label)) for label in labels]


def _by_round(rows: list[Row], column: int) -> dict[str, Row]:
    found: dict[str, Row] = {}
    for row in rows:
        if (earlier := found.setdefault(_whole(row, column), row)) is not row:
            raise ArenaError(
                f"lines {earlier.line} and {row.line} are both round {quote(row.cell(column))}; "
                f"head a column of games 'game', or {NAME_THEM}"
            )
    return found
