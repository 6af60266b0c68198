"""Which counts and leaders the bank holds."""

from meta.bank.leaders import Scoring, decayed_scorings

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

# The sets of guesses that bot writers tend to choose among.
LEADER_GROUPS = {
    "joint match": "^joint match 20",
    "long matches": "^(joint|theirs|mine) match 20",
    "long and short matches": "^(joint|theirs|mine) match (20|3)",
    "short matches": "^(joint|theirs|mine) match [12]:",
    "all matches": "^(joint|theirs|mine) match [0-9]",
    "counts": "order [12].*commonest",
    "habits": "1 back|order 0 at (1.0|0.9):.*commonest",
    "long matches with habits": "^(joint|theirs|mine) match 20|1 back|order 0 at 1.0:.*commonest",
    "everything": "",
}
LEADER_SCORINGS = [
    *decayed_scorings(False, 0.8, 0.95, 1.0),
    *decayed_scorings(True, 0.5, 0.7, 0.8, 0.9, 0.95, 0.985),
    Scoring("by wins since a loss", True, keep=(1, 1, 0), gain=(1, 0, 0)),
    Scoring("by winning streak", True, keep=(1, 0, 0), gain=(1, 0, 0)),
]

# Many bots then choose among their leaders.
META_GROUPS = {
    "long match leaders": "long matches (at|by)",
    "all match leaders": "all matches",
    "all leaders": "",
}
META_SCORINGS = [*decayed_scorings(False, 0.9, 1.0), *decayed_scorings(True, 0.8, 0.95)]
