"""One game between a person and a policy."""

import csv
import hashlib
import io
import secrets
from collections import Counter
from typing import NamedTuple

from arena.errors import ArenaError
from arena.explaining import explain, story
from arena.matches.match import Match
from arena.text import counted, plain
from policies.policy import PolicyLike
from policies.rules import SIGN_NAMES, Rules
from policies.seat import Seat

RECENT_ROUNDS = 30


class Round(NamedTuple):
    """Both moves, your result (1, 0 or -1), and the text behind the agent's commitment."""

    yours: int
    theirs: int
    result: int
    proof: str


class Game:
    """You sit in seat 0. The agent draws each move before `play` is given yours."""

    def __init__(
        self, policy: PolicyLike, rules: Rules, *, name: str = "agent", seed: int | None = None
    ) -> None:
        self.rules = rules
        self.name = plain(name)
        self.history: list[Round] = []
        self._seat = Seat(policy, rules, seed)
        self._rows: list[str | None] = []
        self._commit()

    @property
    def commitment(self) -> str:
        """The SHA-256 of the next round's `proof`, which starts with the agent's move."""
        return hashlib.sha256(self._proof.encode()).hexdigest()

    @property
    def over(self) -> bool:
        """Whether all the rounds have been played."""
        return len(self.history) >= self.rules.rounds

    @property
    def tally(self) -> tuple[int, int, int]:
        """The rounds that you won, drew and lost."""
        results = Counter(played.result for played in self.history)
        return results[1], results[0], results[-1]

    @property
    def match(self) -> Match:
        """The game so far. Any lead wins it."""
        moves = bytes(r.yours for r in self.history), bytes(r.theirs for r in self.history)
        rules = Rules(self.rules.signs, self.rules.rounds, threshold=1)
        return Match(("You", self.name), rules, None, moves)

    def play(self, move: int) -> Round:
        """Show your move, and see the agent's."""
        if self.over:
            raise ArenaError("the game is over; start a new one")
        if type(move) is not int or not 0 <= move < self.rules.signs:
            raise ArenaError(f"{move!r:.30} is no move; play 0 to {self.rules.signs - 1}")
        played = Round(move, self._move, int(self.rules.payoff[move, self._move]), self._proof)
        self.history.append(played)
        self._rows.append(self._seat.policy.explain().get("row"))
        self._seat.update(played.theirs, move)
        if not self.over:
            self._commit()
        return played

    def lessons(self) -> list[str]:
        """What the agent has learned about you, and what else your moves give away."""
        if not self.history:
            return ["Nothing: no round was played."]
        you = explain(self.match).players[0]
        lines = [f"You {habit}.".replace("their own", "your own") for habit in you.habits] or [
            f"No simple habit of yours stands out in {counted(len(self.history), 'round')}."
        ]
        lines.append(story.prediction(you.predictability))
        recent = self._rows[-RECENT_ROUNDS:]
        for row, times in Counter(filter(None, recent)).most_common(1):
            lines.append(
                f"{self.name} trusted {plain(row)} most, in {times} of the last "
                f"{counted(len(recent), 'round')}."
            )
        return lines

    def to_csv(self) -> str:
        """The moves, as `rps explain` reads them."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        # The prefix keeps any name from being read as a move, or as a spreadsheet's formula.
        writer.writerow(["round", "You", f"agent {self.name}".removesuffix(" agent")])
        for number, played in enumerate(self.history, 1):
            writer.writerow([number, SIGN_NAMES[played.yours], SIGN_NAMES[played.theirs]])
        return text.getvalue()

    def _commit(self) -> None:
        self._move = self._seat.move()
        self._proof = f"{SIGN_NAMES[self._move]} {secrets.token_hex(16)}"
