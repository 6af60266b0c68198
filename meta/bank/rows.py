"""What each of the bank's rows is. Its label is derived, and only for show."""

from typing import Literal, NamedTuple

_STREAM_WORDS = {
    "joint": "both players' moves",
    "theirs": "their moves",
    "mine": "my moves",
    "joint change": "results and their changes",
    "their change": "their changes",
    "my change": "my changes",
    "result": "results",
}


class Scoring(NamedTuple):
    """A way to score rows. A win, a draw or a loss scales a score by `keep` and adds `gain`.

    An opponent's scoring (`theirs`) plays the rows against our moves.
    """

    name: str
    theirs: bool
    keep: tuple[float, float, float]
    gain: tuple[float, float, float] = (1, 0, -1)


class PatternRow(NamedTuple):
    """A row that forecasts one `player`'s next move from a pattern in one `stream`.

    | `method` | goes by | `length` |
    |---|---|---|
    | `match` | what followed the latest longest repeat of the stream's end | the most compared |
    | `vote` | what followed every such repeat, the longer ones counting more | |
    | `counts` | counts of what followed the stream's last symbols, times `decay` | how many |
    | `recent` | the player's move some rounds ago | how many |

    With a `pick`, the forecast is one move for certain rather than a distribution.
    """

    method: Literal["match", "vote", "counts", "recent"]
    stream: str
    length: int = 0
    decay: float = 1.0
    player: Literal["theirs", "mine"] = "theirs"
    pick: Literal["commonest", "rarest", "best reply", None] = None

    def label(self) -> str:
        """Its name in traces and tables."""
        whose, stream = "their" if self.player == "theirs" else "my", _STREAM_WORDS[self.stream]
        subject = f"{whose} {self.pick} move" if self.pick else f"{whose} move"
        if self.pick == "best reply":
            subject = f"best reply to {whose} move"
        if self.method == "recent":
            return f"{subject} {self.length} round{'s' * (self.length != 1)} ago"
        if self.method == "match":
            return f"{subject} by history match ({stream}, up to {self.length})"
        if self.method == "vote":
            return f"{subject} by all history matches ({stream})"
        overall = "of moves" if self.stream == "joint" else "of changes"
        context = f"{stream}, last {self.length}" if self.length else overall
        return f"{subject} by counts ({context}{f', decay {self.decay}' * (self.decay < 1)})"


class LeaderRow(NamedTuple):
    """A row that follows the best row so far in a `group`, by a `scoring`."""

    group: str
    scoring: Scoring

    def label(self) -> str:
        """Its name in traces and tables."""
        whose = "their" if self.scoring.theirs else "my"
        return f"{whose} leader of {self.group} ({self.scoring.name})"


BankRow = PatternRow | LeaderRow
