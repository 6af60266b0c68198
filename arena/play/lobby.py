"""The games behind the web page, and the JSON that it trades with them."""

import secrets
from dataclasses import dataclass
from typing import Any

from arena.errors import ArenaError
from arena.play.game import Game
from arena.play.lessons import RECENT_ROUNDS
from arena.players import Player, PlayerSpec, load_player
from meta.presets import PRESETS
from policies.catalogue import POLICIES
from policies.link_network import LinkNetwork
from policies.policy import Policy
from policies.rules import SIGN_NAMES, Rules

MAX_UNPLAYED = 4
MAX_MEMORY = 50
SIGN_COUNTS = (3, 5)

Json = dict[str, Any]


@dataclass
class KeptGame:
    """A game, the settings that began it, and whether the person has ended it early."""

    key: str
    game: Game
    settings: Json
    is_ended: bool = False

    def summary(self) -> Json:
        """Where the game stands."""
        return {
            "game": self.key,
            "settings": self.settings,
            "played": len(self.game.history),
            "tally": self.game.tally,
            "over": self.game.over or self.is_ended,
            "ended": self.is_ended and not self.game.over,
            "forfeit": self.game.forfeit and self.game.forfeit.reason,
        }


class Lobby:
    """Keeps every game that has a round. The page names an opponent, never a file or code.

    It is offered the built-in policies, and the one player that the lobby was made with.
    """

    def __init__(self, opponent: PlayerSpec, rules: Rules, seed: int | None) -> None:
        self._rules, self._seed = rules, seed
        self._offers: dict[str, tuple[Player | Policy, str]] = {**PRESETS, **POLICIES}
        self._kept: dict[str, KeptGame] = {}
        if isinstance(opponent, str) and opponent in self._offers:
            self._opponent = opponent
        else:
            player = load_player(opponent)
            self._opponent = player.name + " (yours)" * (player.name in self._offers)
            self._offers = {self._opponent: (player, "your own choice"), **self._offers}
        # An opponent that cannot start is refused at once.
        self.start({"opponent": self._opponent, "signs": rules.signs})

    def options(self, request: Json) -> Json:
        """What the page offers, and what it starts with."""
        opponents = [
            {"name": name, "summary": about, "signs": [n for n in SIGN_COUNTS if bot.supports(n)]}
            for name, (bot, about) in self._offers.items()
        ]
        return {
            "opponents": opponents,
            "opponent": self._opponent,
            "signs": self._rules.signs,
            "games": self._games(),
            "names": SIGN_NAMES,
            "max_memory": MAX_MEMORY,
            **LinkNetwork().arguments(),
        }

    def start(self, request: Json) -> Json:
        """Begin a game. Of those without a round, only the latest few are kept."""
        name, signs = str(request.get("opponent")), request.get("signs")
        if name not in self._offers:
            raise ArenaError(f"the page has no opponent {name!r:.60}; choose one from its list")
        if type(signs) is not int or signs not in SIGN_COUNTS:
            raise ArenaError(f"the page plays with 3 or 5 signs, not {signs!r:.30}")
        link = {key: request.get(key, usual) for key, usual in LinkNetwork().arguments().items()}
        player = _link_network(link) if name == "link_network" else self._offers[name][0]
        game = Game(player, Rules(signs, self._rules.rounds), name=name, seed=self._seed)
        key = secrets.token_hex(8)
        self._kept[key] = KeptGame(key, game, {"opponent": name, "signs": signs, **link})
        unplayed = [key for key, kept in self._kept.items() if not kept.game.history]
        for spare in unplayed[:-MAX_UNPLAYED]:
            self._kept.pop(spare).game.close()
        return self.state({"game": key})

    def state(self, request: Json) -> Json:
        """All that the page shows: a game, and the list of the others, the latest first."""
        kept = self._find(request)
        return kept.summary() | {
            "rounds": kept.game.rules.rounds,
            "payoff": kept.game.rules.payoff.tolist(),
            "recent": [played._asdict() for played in kept.game.history[-RECENT_ROUNDS:]],
            "commitment": kept.game.commitment,
            "others": [g for g in self._games() if g["played"] and g["game"] != kept.key],
        }

    def move(self, request: Json) -> Json:
        """Play a round. If the request numbers its `round`, repeating it plays no other."""
        kept = self._find(request)
        if request.get("round") not in (None, len(kept.game.history) + 1):
            raise ArenaError("that round was played already, in another tab")
        kept.game.play(request.get("move", -1))
        kept.is_ended = False
        return self.state(request)

    def end(self, request: Json) -> Json:
        """End a game early for its result, or with `undo` take it up again."""
        self._find(request).is_ended = not request.get("undo")
        return self.state(request)

    def lessons(self, request: Json) -> Json:
        """What the agent has learned so far."""
        return {"lessons": self._find(request).game.lessons()}

    def save(self, request: Json) -> Json:
        """The game as a CSV, for the browser to save."""
        return {"csv": self._find(request).game.to_csv()}

    def _games(self) -> list[Json]:
        return [kept.summary() for kept in reversed(self._kept.values())]

    def _find(self, request: Json) -> KeptGame:
        if not (kept := self._kept.get(str(request.get("game")))):
            raise ArenaError("the server does not have that game; start a new one")
        return kept


def _link_network(options: Json) -> LinkNetwork:
    if type(options["memory"]) is not int or not 1 <= options["memory"] <= MAX_MEMORY:
        raise ArenaError(f"memory must be a whole number from 1 to {MAX_MEMORY}")
    if type(options["draws_lose"]) is not bool:
        raise ArenaError("draws_lose must be true or false")
    return LinkNetwork(**options)
