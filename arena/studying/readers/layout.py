"""Which columns of a table hold the moves, and which say whose they are.

Columns of letters or words are the moves. Digits could be anything, so they are taken only
where there are no such columns, and neither their course nor their headings speak against them.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from arena.errors import ArenaError
from arena.showing.text import plain
from arena.studying.readers.cells import SPELLINGS, Hints, Row, is_missed, quote
from arena.studying.readers.header import counts_up, first_round, header_of, refuse_damaged_header

ROWS_JUDGED = 1000
# A heading is matched in lower case, with a space between its words.
ROLES = {
    "game": "(game|match|episode)( (id|index|number|no))?",
    "round": "(round|step|turn|trial|period)( (id|index|number|no))?",
    "player": "(player|subject|participant|user|agent|team)( (id|name))?|name|who|seat",
    "signs": "signs",
    "format": "rps format",
    "forfeit": "forfeit",
}
SAYS_MOVE = r"\b(move|choice|action|throw|hand|sign)s?\b"
SAYS_RESULT = (
    r"\b(time|result|outcome|score|point|reward|payoff|margin|total|streak|"
    r"winner|win|won|lost|draw|tie)s?\b"
)
SAYS_OTHER = (
    r"^(is |$)|\b(round|step|turn|trial|index|no|id|game|match|episode|seat|signs|format)s?\b"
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

    def others(self) -> list[int]:
        """The columns that may number rounds or name games: all but moves, players and results."""
        taken = [*self.moves, self.roles.get("player")]
        columns = range(len(self.body[0].cells))
        return [
            c for c in columns if c not in taken and not _says(SAYS_RESULT, self.header.cell(c))
        ]


def find_layout(rows: list[Row], hints: Hints) -> Layout:
    """The layout of the rows. The user's columns are each `NAME` or `ROLE=NAME`."""
    # Players called rock and paper would pass for moves.
    if rows and set(rows[0].cells) >= RESULT_HEADINGS:
        raise ArenaError("it is a table of results, without moves; give the replays or the store")
    top, given = _named_columns(rows, hints.columns)
    moves = [column for role, column in given if role == "move"] or _move_columns(rows, hints)
    roles = {role: column for role, column in given if role != "move"}
    if len(moves) == 2 and moves[0] not in (held := _holding(rows, hints.is_played)) and held:
        roles["player"] = moves.pop(0)  # As in `--columns player,move`.
    below = rows[top:]
    start = first_round(below, moves, hints) if below else 0
    refuse_damaged_header(below, start, moves, hints)
    headers = rows[top - 1 : top + start] if top else header_of(rows[:start], moves)
    for role, pattern in ROLES.items():
        for column, heading in (each for row in headers for each in enumerate(row.cells)):
            if column not in (*moves, *roles.values()) and _says(f"^({pattern})$", heading):
                roles.setdefault(role, column)
    body = below[start:]
    # A footer, such as a total, has a word and no moves.
    while body and not any(map(body[-1].cell, moves)) and body[-1].cell(0)[:1].isalpha():
        body.pop()
    layout = Layout(headers[0] if headers else Row(0, []), body, moves, roles)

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


def is_counter(rows: list[Row], column: int) -> bool:
    """Whether the column counts rounds: it goes up by one, and may start again."""
    numbers = [number for row in rows if (number := row.number(column)) is not None]
    steps = list(pairwise(numbers))
    first = max(min(numbers, default=0), 1)
    odd = sum(b == a or first < b < a for a, b in steps)
    rises = sum(b == a + 1 for a, b in steps)
    # Moves, and a column of seats, go round too, but do not get past 2.
    return 2 * rises > len(rows) - 1 and 10 * odd <= len(steps) and max(numbers) > 2


def _move_columns(rows: list[Row], hints: Hints) -> list[int]:
    if len(games := _holding(rows, hints.is_whole_game)) == 2:
        return games
    columns = _holding(rows, hints.move)
    start = first_round(rows, columns, hints) if columns else 0
    header = [*header_of(rows[:start], columns), Row(0, [])][0]
    body = rows[start : start + ROWS_JUDGED]

    def is_spelled(column: int) -> bool:
        return any(m.spelling != "digit" for row in body if (m := hints.move(row.cell(column))))

    def says(pattern: str, column: int) -> bool:
        is_header = header.cell(columns[-1])  # A title fills one cell.
        return bool(is_header) and _says(pattern, header.cell(column))

    digits = [c for c in columns if not says(f"{SAYS_OTHER}|{SAYS_RESULT}", c)]
    if len(body) > 3 or len(digits) > 2:
        digits = [column for column in digits if not counts_up(body, column)]
    if len(digits) > 2:
        # A counter, and the numbers of the games to its left, which change only as it starts again.
        counter = max((c for c in range(digits[-1]) if is_counter(body, c)), default=-1)
        numbers = {row.line: row.number(counter) or 0 for row in body}
        within = [(a, b) for a, b in pairwise(body) if numbers[b.line] > numbers[a.line]]
        labels = [c for c in range(counter) if all(a.cell(c) == b.cell(c) for a, b in within)]
        digits = [column for column in digits if column not in (counter, *labels)]
    found = list(filter(is_spelled, columns)) or [c for c in digits if says(SAYS_MOVE, c)] or digits
    if not found:
        raise ArenaError(
            f"it is no replay, and no column holds moves; give a column a player and {SPELLINGS}"
        )
    return found


def _holding(rows: list[Row], test: Callable[[str], object]) -> list[int]:
    """The columns in which most cells pass the test, missed moves apart."""
    passing = (row for row in rows[: 2 * ROWS_JUDGED] if any(map(test, row.cells)))
    body = list(islice(passing, ROWS_JUDGED))
    cells = [(column, cell) for row in body for column, cell in enumerate(row.cells) if cell]
    passed = Counter(column for column, cell in cells if test(cell))
    missed = Counter(column for column, cell in cells if is_missed(cell))
    return sorted(c for c in passed if 2 * passed[c] > len(body) - missed[c])


def _named_columns(rows: list[Row], named: Sequence[str]) -> tuple[int, list[tuple[str, int]]]:
    """The first row below the header that has those names, or 0, and each role's column."""
    wanted = []
    for text in named:
        role, _, name = text.partition("=")
        is_role = name and role.strip() in ("move", *ROLES)
        wanted.append((role.strip(), name.strip()) if is_role else ("move", text))
    headings = {name.casefold() for _, name in wanted if not name.isdecimal()}
    start, header = 0, []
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


def _says(pattern: str, heading: str) -> bool:
    """`playerId`, `Player_ID` and `player.id` are all searched as `player id`."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading))
    return bool(re.search(pattern, " ".join(words).lower()))
