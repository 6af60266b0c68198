"""Where one game of a table ends and the next begins.

A counter that starts again means a new game, whatever its heading. So does another label in the
column of games. A table without either is parted at a repeated header, or by a lasting label.
"""

from itertools import groupby, pairwise

from arena.errors import ArenaError
from arena.studying.readers.cells import Row, quote
from arena.studying.readers.layout import Layout, is_counter

SHORTEST_RUN = 5
"""For how many rows a value must last to pass for a game's label, where no heading says so."""


def unstack(layout: Layout) -> tuple[dict[int, list[Row]], int | None, list[str]]:
    """Each game's rows by its number, the column that counts rounds, and what was assumed."""
    rows = [row for row in layout.body if row.cells != layout.header.cells]
    counter, label, notes = _counter(layout, rows), layout.roles.get("game"), []
    # Some people call each round a game.
    if label is not None and (label == counter or len({r.cell(label) for r in rows}) == len(rows)):
        label = None
    if counter is None and label is None and (label := _label(layout, rows)) is not None:
        notes.append(f"A new game begins wherever {layout.title(label)} changes.")
    if counter is None and label is None:
        counter = _repeating_counter(layout, rows)
    games = groups = [rows] if label is None else _grouped(rows, label)
    if counter is not None:
        games = [game for group in groups for game in _runs(layout, group, counter)]
        if len(games) > len(groups):
            games.sort(key=lambda game: game[0].line)
            notes.append(f"A new game begins wherever {layout.title(counter)} starts again.")
    elif label is None:
        parts = groupby(layout.body, lambda row: row.cells == layout.header.cells)
        games = [list(part) for is_header, part in parts if not is_header]
        gaps = [a.line + 1 for a, b in pairwise(games[0]) if b.line > a.line + 1]
        if gaps and SHORTEST_RUN * len(gaps) < len(games[0]):
            notes.append(f"Line {gaps[0]} is blank. If a game begins there, put a header on it.")
    return numbered(games, label), counter, notes


def numbered(games: list[list[Row]], label: int | None) -> dict[int, list[Row]]:
    """The games by the file's own numbers, if it has one for each, or else counted from 1."""
    own = [n for rows in games if label is not None and (n := rows[0].number(label)) is not None]
    numbers = own if len(set(own)) == len(games) else range(1, len(games) + 1)
    return dict(zip(numbers, games, strict=True))


def refuse_stray(rows: list[Row], column: int, noun: str) -> None:
    """A damaged number would part its row from the rest of its round or game."""
    odd = [row for row in rows if row.number(column) is None]
    if 0 < 2 * len(odd) < len(rows) and (noun == "round" or len(odd) == 1):
        raise ArenaError(
            f"line {odd[0].line} has the {noun} {quote(odd[0].cell(column))}; give its number"
        )


def _counter(layout: Layout, rows: list[Row]) -> int | None:
    """The first counter that starts again, or else the column that is headed as the rounds'."""
    headed = layout.roles.get("round")
    counters = [c for c in layout.others() if is_counter(_a_row_a_round(layout, rows, c), c)]
    if headed is not None:
        rivals = [c for c in counters if c < layout.moves[0] and headed in counters]
        counters = [headed, *rivals]
    return next((column for column in counters if len(_runs(layout, rows, column)) > 1), headed)


def _repeating_counter(layout: Layout, rows: list[Row]) -> int | None:
    """A counter with several rows for each number, which then cannot be one game's rounds."""
    for column in layout.others():
        firsts = _firsts(rows, column)
        if column < layout.moves[0] and 2 * len(firsts) <= len(rows) and is_counter(firsts, column):
            return column
    return None


def _runs(layout: Layout, rows: list[Row], counter: int) -> list[list[Row]]:
    """The rows, cut wherever the counter falls back to where it began."""
    rounds = _a_row_a_round(layout, rows, counter)
    counted = [(row.line, n) for row in rounds if (n := row.number(counter)) is not None]
    has_repeats = len(rows) * len(layout.moves) > 2 * len({n for _, n in counted})
    if not (has_repeats and is_counter(rounds, counter)):
        return [rows]
    first = max(min(n for _, n in counted), 1)
    starts = {line for (_, a), (line, b) in pairwise(counted) if b <= min(a, first)}
    games: list[list[Row]] = [[]]
    for row in rows:
        if row.line in starts and _is_whole(layout, games[-1], row):
            games.append([])
        games[-1].append(row)
    return games


def _is_whole(layout: Layout, game: list[Row], following: Row) -> bool:
    """With a row a player, the counter also starts again for the second player's block of rows."""
    if len(layout.moves) == 2:
        return True
    *players, next_player = (row.cell(layout.roles["player"]) for row in (*game, following))
    return len(set(players)) > 1 and (players[0] != players[1] or next_player in players)


def _a_row_a_round(layout: Layout, rows: list[Row], counter: int) -> list[Row]:
    return rows if len(layout.moves) == 2 else _firsts(rows, counter)


def _firsts(rows: list[Row], column: int) -> list[Row]:
    return [next(run) for _, run in groupby(rows, lambda row: row.cell(column))]


def _grouped(rows: list[Row], label: int) -> list[list[Row]]:
    labelled = [row for row in rows if row.cell(label)]
    refuse_stray(labelled, label, "game")
    groups: dict[str, list[Row]] = {}
    current = labelled[0].label(label) if labelled else ""
    for row in rows:
        current = row.label(label) or current  # A merged cell is saved in its first row alone.
        groups.setdefault(current, []).append(row)
    return list(groups.values())


def _label(layout: Layout, rows: list[Row]) -> int | None:
    """A column whose values each last for one long run. A tally would follow the moves, from 0."""
    for column in layout.others():
        cells = [row.cell(column) for row in rows]
        runs = [len(list(run)) for _, run in groupby(cells)]
        is_tally = column > layout.moves[0] and rows[0].number(column) == 0
        if 1 < len(runs) == len(set(cells)) and min(runs) >= SHORTEST_RUN and not is_tally:
            return column
    return None
