"""One game between a person and a player."""

import csv
import hashlib
import io
import os
import secrets
from collections import Counter
from typing import NamedTuple

from arena.errors import ArenaError
from arena.play.lessons import lessons
from arena.players import Player, PlayerSpec, load_player
from arena.players.player import Chair, Foul
from arena.running.match import Forfeit, Match
from arena.running.referee import check_playable
from arena.running.seats import seated
from arena.showing.text import plain
from policies.rules import SIGN_NAMES, Rules


class Round(NamedTuple):
    """Both moves, your result (1, 0 or -1), and the text behind the agent's commitment."""

    yours: int
    theirs: int
    result: int
    proof: str


class Game:
    """A game between you, in seat 0, and any player. It draws each move before it is given yours.

    Args:
        policy: The opponent: a policy, a name, a bot's path, or whatever else `load_player` takes.
        rules: The number of signs and of rounds.
        name: What to call the opponent; by default its own name, or "agent" if it is an object.
        seed: Fixes the opponent's random draws.

    A bot runs in a process of its own until the game is over, closed or dropped. If it fails
    during the game, the game is over and `forfeit` holds the reason.

    >>> game = Game("rock", Rules(rounds=2))
    >>> game.play(1).result, game.tally, game.over
    (1, (1, 0, 0), False)
    """

    def __init__(
        self,
        policy: PlayerSpec,
        rules: Rules = Rules(),  # noqa: B008
        *,
        name: str | None = None,
        seed: int | None = None,
    ) -> None:
        player = load_player(policy)
        check_playable((player, player), rules)
        own_name = player.name if isinstance(policy, str | os.PathLike | Player) else "agent"
        self.rules = rules
        self.name = plain(own_name if name is None else name)
        self.history: list[Round] = []
        self.forfeit: Forfeit | None = None
        chair = Chair(rules, secrets.randbits(48) if seed is None else seed)
        self._opponent = seated(player, chair)
        self._closed = False
        self._at_random: list[bool] = []
        if forfeit := self._commit(None):
            raise ArenaError(f"{self.name} cannot play, and forfeits: {forfeit.reason}")

    @property
    def commitment(self) -> str:
        """The SHA-256 of the next round's `proof`, which starts with the agent's move."""
        return hashlib.sha256(self._proof.encode()).hexdigest()

    @property
    def over(self) -> bool:
        """Whether all the rounds were played, the opponent forfeited, or the game was closed."""
        return self._closed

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
        return Match(
            ("You", self.name), rules, None, moves, (self.forfeit,) if self.forfeit else ()
        )

    def play(self, move: int) -> Round:
        """Show your `move` (0 rock, 1 paper, 2 scissors, 3 Spock, 4 lizard), and see theirs."""
        if self.over:
            raise ArenaError("the game is over; start a new one")
        if type(move) is not int or not 0 <= move < self.rules.signs:
            raise ArenaError(f"{move!r:.30} is no move; play 0 to {self.rules.signs - 1}")
        played = Round(move, self._move, int(self.rules.payoff[move, self._move]), self._proof)
        self.history.append(played)
        self._at_random.append("fallback" in self._opponent.explain())
        if len(self.history) < self.rules.rounds:
            self.forfeit = self._commit(move)
        else:
            self.close()
        return played

    def close(self) -> None:
        """End the game early, and with it a bot's process. The moves can still be studied."""
        self._closed = True
        self._opponent.close(at_once=True)

    def lessons(self) -> list[str]:
        """Your habits that are beyond luck, and whether the opponent profits by them."""
        return lessons(self.match, self._at_random)

    def to_csv(self) -> str:
        """The moves, as `rps explain` reads them."""
        # The oldest version that can hold the game: 2 adds the signs, and 3 a forfeit.
        marks: dict[str, object] = {}
        if self.forfeit:
            marks = {"signs": self.rules.signs, "rps_format": 3, "forfeit": ""}
        elif self.rules.signs != 3:
            marks = {"signs": self.rules.signs, "rps_format": 2}
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        # The prefix keeps any text from being read as a move, or as a spreadsheet's formula.
        writer.writerow(["round", "You", f"agent {self.name}".removesuffix(" agent"), *marks])
        for number, (yours, theirs, *_) in enumerate(self.history, 1):
            if self.forfeit and number == len(self.history):
                marks["forfeit"] = f"agent {self.forfeit.reason}"
            writer.writerow([number, SIGN_NAMES[yours], SIGN_NAMES[theirs], *marks.values()])
        return text.getvalue()

    def _commit(self, yours: int | None) -> Forfeit | None:
        """Draw and seal the opponent's next move, or end the game with its forfeit."""
        try:
            self._move = self._opponent.move(yours)
        except Foul as foul:
            self.close()
            return Forfeit(1, len(self.history), str(foul))
        except BaseException:
            self.close()
            raise
        self._proof = f"{SIGN_NAMES[self._move]} {secrets.token_hex(16)}"
        return None
