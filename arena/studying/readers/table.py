"""The reader of tables, with a row a round, a row a player or a row a game."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from arena.errors import ArenaError
from arena.running.limits import MAX_ROUNDS
from arena.running.match import Forfeit, Match
from arena.showing.text import counted, plain
from arena.studying.readers.cells import SPELLINGS, Hints, Row, is_missed, quote
from arena.studying.readers.header import pasted_tables
from arena.studying.readers.layout import NAME_THEM, Layout, find_layout
from arena.studying.readers.recording import Recording, player_names
from arena.studying.readers.stacking import numbered, refuse_stray, unstack
from policies.rules import Rules

SAVED_FORMATS = (1, 2, 3)
"""The versions of the games that `rps play` saves. From 2 they are marked, and 3 has a forfeit."""
FROM_ONE = "if 1 is rock, give --moves 1,2,3"


class Cell(NamedTuple):
    """The text of one move, and where it stands."""

    line: int
    column: int
    text: str


Rounds = list[tuple[Cell, Cell]]


def games_of_table(rows: list[Row], hints: Hints) -> dict[int, Callable[[], Recording]]:
    """By its number, a function that reads each game, also of tables that follow the first."""
    layout = find_layout(rows, hints)
    tables = pasted_tables(rows, rows.index(layout.body[0]), layout.moves, hints)
    if len(tables) == 1 or len(layout.moves) == 1:
        return Sheet(rows, layout, hints).games
    sheets = (Sheet(table, find_layout(table, hints), hints) for table in tables)
    return dict(enumerate((game for sheet in sheets for game in sheet.games.values()), 1))


class Sheet:
    """The games in a table's rows. `games` has, by its number, a function that reads each."""

    def __init__(self, rows: list[Row], layout: Layout, hints: Hints) -> None:
        self._layout, self._hints = layout, hints
        self._above = len(rows) - len(layout.body)
        column = layout.roles.get("format")
        if column is not None and layout.body[0].number(column) not in SAVED_FORMATS:
            raise ArenaError("it was saved by a newer version of rps play; upgrade rps-ensemble")
        _check_widths(layout)
        cells = {row.cell(column) for row in layout.body for column in layout.moves}
        self._row_a_game = len(layout.moves) == 2 and any(map(hints.is_whole_game, cells))
        self._row_a_game &= not any(map(hints.move, cells))
        if self._row_a_game:
            cells, games = set().union(*cells), [[row] for row in layout.body]
            by_number = numbered(games, layout.roles.get("game"))
            self._counter, self._assumed = None, list[str]()
        else:
            by_number, self._counter, self._assumed = unstack(layout)
        self._moves = {move for move in map(hints.move, cells) if move}
        self._signs = hints.signs or self._stated_signs() or self._inferred_signs()
        self.games: dict[int, Callable[[], Recording]] = {
            number: partial(self._game, rows) for number, rows in by_number.items()
        }

    def _game(self, rows: list[Row]) -> Recording:
        layout, counter = self._layout, self._counter
        if len(layout.moves) == 1:
            names, rounds = _from_row_a_player(layout, rows, counter)
        else:
            headings = [layout.header.cell(column) for column in layout.moves]
            names = headings if headings[1] else ["", ""]  # A title fills one cell.
            rounds = _from_row_a_round(layout, rows, counter)
            rounds = _from_row_a_game(*rounds[0]) if self._row_a_game else rounds
        if len(rounds) > MAX_ROUNDS:
            raise ArenaError(f"it has more than {MAX_ROUNDS:,} rounds, the limit")

        pairs = [(self._sign(first), self._sign(second)) for first, second in rounds]
        played = [(a, b) for a, b in pairs if a is not None and b is not None]
        if not played:
            raise ArenaError("it has no round in which both players moved")
        missed = sum(a is None for a, _ in pairs), sum(b is None for _, b in pairs)
        notes = list(self._notes(names))
        if any(missed):
            notes.append(f"Rounds with a missed move are left out: {len(pairs) - len(played)}.")
        moves = bytes(a for a, _ in played), bytes(b for _, b in played)
        rules = Rules(self._signs, len(played), threshold=1)
        match = Match(player_names(*names), rules, None, moves, self._forfeits(rows, len(played)))
        return Recording(match, missed, tuple(notes))

    def _forfeits(self, rows: list[Row], step: int) -> tuple[Forfeit, ...]:
        """A saved game's last row may say why the agent, whose column is the later, forfeited."""
        roles, moves = self._layout.roles, self._layout.moves
        reason = rows[-1].cell(roles["forfeit"]) if {"format", "forfeit"} <= set(roles) else ""
        forfeit = Forfeit(moves.index(max(moves)), step, plain(reason.removeprefix("agent "), 1000))
        return (forfeit,) if reason else ()

    def _notes(self, names: list[str]) -> Iterator[str]:
        layout = self._layout
        first, columns = layout.body[0], [column + 1 for column in layout.moves]
        if self._above > all(map(layout.header.cell, layout.moves)):
            yield f"The rounds start on line {first.line}, below a title or a second header."
        yield from self._assumed
        if len(columns) == 1:
            player, move = layout.title(layout.roles["player"]), layout.title(layout.moves[0])
            yield f"Read as a row a player, with names in {player} and moves in {move}."
        else:
            if layout.header.line and any(len(n) == 1 or self._hints.move(n) for n in names):
                yield f"Line {layout.header.line} is read as the players' names, not as a round."
            if sum(map(bool, first.cells)) > 2:
                yield f"The moves are those of columns {columns[0]} and {columns[1]}."
        if self._signs != 3:
            yield f"Read as a game of {self._signs} signs."
        if self._hints.move("0") and all(m.sign and m.spelling == "digit" for m in self._moves):
            yield f"No 0 occurs, which is rock; {FROM_ONE}."

    def _sign(self, cell: Cell) -> int | None:
        if not (move := self._hints.move(cell.text)):
            if is_missed(cell.text):
                return None
            raise ArenaError(
                f"line {cell.line}, column {cell.column + 1}: {quote(cell.text)} is no move; "
                + SPELLINGS
            )
        if move.sign >= self._signs:
            raise ArenaError(
                f"line {cell.line} has the move {quote(cell.text)}, which a game of {self._signs} "
                f"signs lacks; {FROM_ONE}, and if the game has more signs, give --signs"
            )
        return move.sign

    def _stated_signs(self) -> int | None:
        if (column := self._layout.roles.get("signs")) is None:
            return None
        stated = {row.number(column) for row in self._layout.body if row.cell(column)}
        if len(stated) > 1 or not stated <= {3, 4, 5}:
            raise ArenaError("its column 'signs' must hold one of 3, 4 and 5; or give --signs")
        return stated.pop() if stated else None

    def _inferred_signs(self) -> int:
        """Digits show five signs only when all occur: 1, 2, 3 may mean rock, paper, scissors."""
        named = any(move.sign > 2 and move.spelling == "word" for move in self._moves)
        return 5 if named or len({move.sign for move in self._moves}) == 5 else 3


def _check_widths(layout: Layout) -> None:
    """A row with a cell too many or too few may have its moves in the wrong columns."""
    width = Counter(len(row.cells) for row in layout.body).most_common(1)[0][0]
    for row in layout.body:
        if any(row.cells[width:]) or len(row.cells) <= max(layout.moves):
            raise ArenaError(
                f"line {row.line} has {counted(len(row.cells), 'cell')}, unlike the others; "
                "give a row a round, and write - for a missed move"
            )


def _cell(row: Row, column: int) -> Cell:
    return Cell(row.line, column, row.cell(column))


def _from_row_a_game(first: Cell, second: Cell) -> Rounds:
    if len(first.text) != len(second.text):
        raise ArenaError(
            f"line {first.line} has {len(first.text)} moves for one player and "
            f"{len(second.text)} for the other; write - for a missed move"
        )
    pairs = zip(first.text, second.text, strict=True)
    return [(first._replace(text=a), second._replace(text=b)) for a, b in pairs]


def _from_row_a_round(layout: Layout, rows: list[Row], counter: int | None) -> Rounds:
    if counter is not None:
        # A table may tell each round twice, once from each side, or be sorted another way.
        by_round = _by_round([row for row in rows if row.number(counter) is not None], counter)
        if len(by_round) == len(rows):
            rows = sorted(rows, key=lambda row: row.number(counter) or 0)
    return [(_cell(row, layout.moves[0]), _cell(row, layout.moves[1])) for row in rows]


def _from_row_a_player(
    layout: Layout, rows: list[Row], counter: int | None
) -> tuple[list[str], Rounds]:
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
    if counter is None:
        if len(first) != len(second):
            raise ArenaError(
                f"one player has {counted(len(first), 'row')} and the other {len(second):,}; "
                "number them in a column headed 'round'"
            )
        pairs = zip(first, second, strict=True)
        return list(sides), [(_cell(a, column), _cell(b, column)) for a, b in pairs]

    refuse_stray(rows, counter, "round")
    ours, theirs = (_by_round(side, counter) for side in (first, second))
    if not ours.keys() & theirs.keys():
        raise ArenaError("no round has a row for both players; give both rows one round's number")
    labels = list(dict.fromkeys(row.label(counter) for row in rows))
    if all(map(str.isdecimal, labels)):
        labels.sort(key=float)

    def move(side: dict[str, Row], label: str) -> Cell:
        return _cell(side[label], column) if label in side else Cell(0, column, "")

    return list(sides), [(move(ours, label), move(theirs, label)) for label in labels]


def _by_round(rows: list[Row], column: int) -> dict[str, Row]:
    found: dict[str, Row] = {}
    for row in rows:
        if (earlier := found.setdefault(row.label(column), row)) is not row:
            raise ArenaError(
                f"lines {earlier.line} and {row.line} are both round {quote(row.cell(column))}; "
                "if they are of two games, name the column of games, as in --columns game=pair"
            )
    return found
