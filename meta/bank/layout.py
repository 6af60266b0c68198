"""Which counts and leaders the bank holds."""

from meta.bank.leaders import RowGroups, decayed_scorings
from meta.bank.rows import PatternRow, Scoring
from meta.bank.streams import PLAIN_STREAMS

MATCH_LIMITS = (20, 6, 4, 3, 2, 1)
RECENT_MOVES = 3

# For each stream, the orders that are counted at each decay.
COUNTED_ORDERS = {
    "joint": {1.0: (0, 1, 2, 3), 0.97: (0,), 0.9: (0,), 0.8: (0, 1, 2)},
    "theirs": {1.0: (1, 2, 3, 4, 5), 0.8: (1, 2, 3)},
    "mine": {1.0: (1, 2, 3, 4, 5), 0.8: (1, 2, 3)},
    "joint change": {1.0: (0, 1, 2, 3), 0.8: (0, 1, 2)},
    "their change": {1.0: (1, 2, 4), 0.8: (1,)},
    "my change": {1.0: (1, 2, 4), 0.8: (1,)},
    "result": {1.0: (1, 2, 4), 0.8: (1,)},
}


def _is_plain_match(row: PatternRow, *limits: int) -> bool:
    return row.method == "match" and row.stream in PLAIN_STREAMS and row.length in limits


def _is_habit(row: PatternRow, *decays: float) -> bool:
    """Whether it goes by a player's last move, or by the commonest one at those decays."""
    if row.method == "recent":
        return row.length == 1
    return row.pick == "commonest" and row.length == 0 and row.decay in decays


# The sets of guesses that bot writers tend to choose among.
LEADER_GROUPS: RowGroups = {
    "the joint match": lambda row: _is_plain_match(row, 20) and row.stream == "joint",
    "long matches": lambda row: _is_plain_match(row, 20),
    "long and short matches": lambda row: _is_plain_match(row, 20, 3),
    "short matches": lambda row: _is_plain_match(row, 2, 1),
    "all matches": lambda row: _is_plain_match(row, *MATCH_LIMITS),
    "counts": lambda row: row.pick == "commonest" and row.length in (1, 2),
    "habits": lambda row: _is_habit(row, 1.0, 0.9),
    "long matches and habits": lambda row: _is_plain_match(row, 20) or _is_habit(row, 1.0),
    "all patterns": lambda row: True,
}
LEADER_SCORINGS = [
    *decayed_scorings(False, 0.8, 0.95, 1.0),
    *decayed_scorings(True, 0.5, 0.7, 0.8, 0.9, 0.95, 0.985),
    Scoring("wins since a loss", True, keep=(1, 1, 0), gain=(1, 0, 0)),
    Scoring("winning streak", True, keep=(1, 0, 0), gain=(1, 0, 0)),
]

# Many bots then choose among their leaders.
META_GROUPS: RowGroups = {
    "leaders of long matches": lambda leader: leader.group == "long matches",
    "leaders of all matches": lambda leader: leader.group == "all matches",
    "all leaders": lambda leader: True,
}
META_SCORINGS = [*decayed_scorings(False, 0.9, 1.0), *decayed_scorings(True, 0.8, 0.95)]
