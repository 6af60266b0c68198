"""Which columns of a CSV hold the moves, and which say whose they are.

Columns of letters or words are the moves. Digits could be anything, so they are taken only
where there are no such columns, and their headings do not speak against them.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from arena.errors import ArenaError
from arena.showing.text import plain
from arena.studying.readers.cells import SPELLINGS, Row, as_move, is_missed, is_whole_game, quote
from arena.studying.readers.header import counts_up, first_round, refuse_damaged_header

ROWS_JUDGED = 1000
# A heading is matched in lower case, with a space between its words.
ROLES = {
    "game": "(game|match|episode)( (id|index|number|no))?",
    "round": "(round|step|turn|trial)( (id|index|number|no))?",
    "player": "(player|subject|participant|user|agent|team)( (id|name))?|name|who|seat",
    "signs": "signs",
    "format": "rps format",
}
SAYS_MOVE = r"\b(move|choice|action|throw|hand|sign)s?\b"
SAYS_OTHER = (
    r"^(is |$)|\b(round|step|turn|trial|index|no|id|game|match|episode|seat|signs|format|time|"
    r"result|outcome|score|point|reward|payoff|margin|total|winner|win|won|lost|draw|tie)s?\b"
)
RESULT_HEADINGS = {"opponent", "rounds", "score", "margin"}
NAME_THEM = "name the columns, as in --columns Ann,Bo or --columns player=who,move=choice"


@dataclass(frozen=True)
class Layout:
    """A table's `header` and `body`, its columns of `moves`, and its other columns by role.

    Two columns of moves mean a row a round, or a row a game. One means a row a player.
    """

    header: Row
    body: list[Row]
    moves: list[int]
    roles: dict[str, int]

    def title(self, column: int) -> str:
        """A column as a message names it."""
        heading = self.header.cell(column)
        return quote(heading) if heading else f"column {column + 1}"


def find_layout(rows: list[Row], named: Sequence[str] = ()) -> Layout:
    """The layout of the rows. `named` has the user's columns, each as `NAME` or `ROLE=NAME`."""
    # Players called rock and paper would pass for moves.
    if rows and set(rows[0].cells) >= RESULT_HEADINGS:
        raise ArenaError("it is a table of results, without moves; give the replays or the store")
    start, given = _named_columns(rows, named)
    moves = [column for role, column in given if role == "move"] or _move_columns(rows)
    roles = {role: column for role, column in given if role != "move"}
    if len(moves) == 2 and moves[0] not in (held := _holding(rows, _is_played)) and held:
        roles["player"] = moves.pop(0)  # As in `--columns player,move`.
    if start is None:
        start = first_round(rows, moves)
        refuse_damaged_header(rows, start, moves)
    header = rows[start - 1] if start else Row(0, [])
    for role, pattern in ROLES.items():
        for column, heading in enumerate(header.cells):
            if column not in moves and re.fullmatch(pattern, _words(heading)):
                roles.setdefault(role, column)
    layout = Layout(header, rows[start:], moves, roles)

    if len(moves) > 2:
        listed = ", ".join(map(layout.title, moves[:5]))
        remedy = NAME_THEM if len(moves) <= 5 else "give a row a round, not a column"
        raise ArenaError(f"{len(moves)} columns could hold moves ({listed}); {remedy}")
    if len(moves) == 1 and "player" not in roles:
        raise ArenaError(
            f"only one column holds moves ({layout.title(moves[0])}), and none is headed "
            f"'player'; give both players' moves, or {NAME_THEM}"
        )
    if not layout.body:
        raise ArenaError("it has a header, but no moves below it")
    return layout


def _move_columns(rows: list[Row]) -> list[int]:
    if len(games := _holding(rows, is_whole_game)) == 2:
        return games
    columns = _holding(rows, as_move)
    start = first_round(rows, columns) if columns else 0
    header, body = rows[start - 1] if start else Row(0, []), rows[start : start + ROWS_JUDGED]

    def is_spelled(column: int) -> bool:
        return any(m.spelling != "digit" for row in body if (m := as_move(row.cell(column))))

    def says(pattern: str, column: int) -> bool:
        is_header = header.cell(columns[-1])  # A title fills one cell.
        return bool(is_header and re.search(pattern, _words(header.cell(column))))

    digits = [c for c in columns if not says(SAYS_OTHER, c)]
    if len(body) > 3 or len(digits) > 2:
        digits = [column for column in digits if not counts_up(body, column)]
    found = list(filter(is_spelled, columns)) or [c for c in digits if says(SAYS_MOVE, c)] or digits
    if not found:
        where = f" (line {rows[-1].line} reads {quote(','.join(rows[-1].cells))})" if rows else ""
        raise ArenaError(f"no column holds moves{where}; give a column a player and {SPELLINGS}")
    return found


def _holding(rows: list[Row], test: Callable[[str], object]) -> list[int]:
    """The columns in which most cells pass the test, missed moves apart."""
    body = list(islice((row for row in rows if any(map(test, row.cells))), ROWS_JUDGED))
    cells = [(column, cell) for row in body for column, cell in enumerate(row.cells) if cell]
    passed = Counter(column for column, cell in cells if test(cell))
    missed = Counter(column for column, cell in cells if is_missed(cell))
    return sorted(c for c in passed if 2 * passed[c] > len(body) - missed[c])


def _is_played(cell: str) -> bool:
    return bool(as_move(cell)) or is_whole_game(cell)


def _named_columns(
    rows: list[Row], named: Sequence[str]
) -> tuple[int | None, list[tuple[str, int]]]:
    """The first row below the header that has those names, if any, and each role's column."""
    wanted = []
    for text in named:
        role, _, name = text.strip().partition("=")
        is_role = name and role.strip() in ("move", *ROLES)
        wanted.append((role.strip(), name.strip()) if is_role else ("move", text.strip()))
    headings = {name.casefold() for _, name in wanted if not name.isdecimal()}
    start, header = None, []
    if headings:
        top = [[cell.casefold() for cell in row.cells] for row in rows[:100]] or [[]]
        header = max(top, key=lambda cells: (len(headings & set(cells)), len(cells)))
        start = top.index(header) + 1
    width = max((len(row.cells) for row in rows), default=0)

    def column(name: str) -> int:
        if name.isdecimal() and len(name) < 9 and 1 <= int(name) <= width:
            return int(name) - 1
        if header.count(name.casefold()) == 1:
            return header.index(name.casefold())
        amount = "more than one" if name.casefold() in header else "no"
        known = f"one of its headings ({plain(', '.join(header))}) or " if header else ""
        raise ArenaError(
            f"it has {amount} column {quote(name)}; give {known}a number from 1 to {width}"
        )

    given = [(role, column(name)) for role, name in wanted]
    if len({column for _, column in given}) < len(given):
        raise ArenaError("--columns names one column twice; name each once")
    return start, given


def _words(heading: str) -> str:
    """`playerId`, `Player_ID` and `player.id` are all `player id`."""
    return " ".join(
        re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))
    ).lower()
