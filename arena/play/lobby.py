"""The games behind the web page, and the JSON that it trades with them."""

import secrets
from typing import Any, NamedTuple

from arena.errors import ArenaError
from arena.play.game import Game
from arena.players import Player, PlayerSpec, load_player
from meta.presets import PRESETS
from policies.catalogue import POLICIES
from policies.link_network import LinkNetwork
from policies.policy import Policy
from policies.rules import SIGN_NAMES, Rules

MAX_GAMES = 16
MAX_MEMORY = 50
SIGN_COUNTS = (3, 5)
RECENT_ROUNDS = 30


class Offer(NamedTuple):
    """An opponent in the page's list."""

    player: Player | Policy
    summary: str


class Lobby:
    """Holds the latest games. The page names an opponent; it can never give a file or code.

    It is offered the built-in policies, and the one player that the lobby was made with.
    """

    def __init__(self, opponent: PlayerSpec, rules: Rules, seed: int | None) -> None:
        self._rules, self._seed = rules, seed
        self._offers = {name: Offer(*entry) for name, entry in (PRESETS | POLICIES).items()}
        self._games: dict[str, tuple[Game, dict[str, Any]]] = {}
        if isinstance(opponent, str) and opponent in self._offers:
            self._opponent = opponent
        else:
            player = load_player(opponent)
            self._opponent = player.name + " (yours)" * (player.name in self._offers)
            self._offers = {self._opponent: Offer(player, "your own choice"), **self._offers}
            Game(player, rules).close()  # A bot that cannot start is refused at once.
        self._check_choice(self._opponent, rules.signs)

    def options(self, request: dict[str, Any]) -> dict[str, Any]:
        """What the page offers, and what it starts with."""
        opponents = [
            {
                "name": name,
                "summary": summary,
                "signs": [n for n in SIGN_COUNTS if player.supports(n)],
            }
            for name, (player, summary) in self._offers.items()
        ]
        return {
            "opponents": opponents,
            "opponent": self._opponent,
            "signs": self._rules.signs,
            "names": SIGN_NAMES,
            "max_memory": MAX_MEMORY,
            **LinkNetwork().arguments(),
        }

    def start(self, request: dict[str, Any]) -> dict[str, Any]:
        """Begin a game. If there are too many, forget an unplayed one, or else the idlest."""
        name, signs = request.get("opponent"), request.get("signs")
        self._check_choice(name, signs)
        link = {key: request.get(key, usual) for key, usual in LinkNetwork().arguments().items()}
        player = _link_network(link) if name == "link_network" else self._offers[str(name)].player
        game = Game(player, Rules(request["signs"], self._rules.rounds), name=name, seed=self._seed)
        if len(self._games) >= MAX_GAMES:
            spare = min(self._games, key=lambda key: bool(self._games[key][0].history))
            self._games.pop(spare)[0].close()
        key = secrets.token_hex(16)
        self._games[key] = game, {"opponent": name, "signs": signs, **link}
        return {"game": key, **_table(game)}

    def state(self, request: dict[str, Any]) -> dict[str, Any]:
        """All that a page needs to take a game up, after a reload or a lost reply."""
        game = self._game(request)
        return {
            "game": request["game"],
            "settings": self._games[request["game"]][1],
            **_table(game),
        }

    def move(self, request: dict[str, Any]) -> dict[str, Any]:
        """Play a round. If the request numbers its `round`, repeating it plays no other."""
        game = self._game(request)
        if request.get("round") not in (None, len(game.history) + 1):
            raise ArenaError("that round was played already; reload the page")
        return game.play(request.get("move", -1))._asdict() | _position(game)

    def lessons(self, request: dict[str, Any]) -> dict[str, Any]:
        """What the agent has learned so far."""
        return {"lessons": self._game(request).lessons()}

    def save(self, request: dict[str, Any]) -> dict[str, Any]:
        """The game as a CSV, for the browser to save."""
        return {"csv": self._game(request).to_csv()}

    def _game(self, request: dict[str, Any]) -> Game:
        key = request.get("game")
        if not isinstance(key, str) or key not in self._games:
            raise ArenaError("that game is gone; start a new one")
        self._games[key] = self._games.pop(key)
        return self._games[key][0]

    def _check_choice(self, name: Any, signs: Any) -> None:
        if not isinstance(name, str) or name not in self._offers:
            raise ArenaError(f"the page has no opponent {name!r:.60}; choose one from its list")
        if type(signs) is not int or signs not in SIGN_COUNTS:
            raise ArenaError(f"the page plays with 3 or 5 signs, not {signs!r:.30}")
        if not self._offers[name].player.supports(signs):
            raise ArenaError(f"{name} cannot play with {signs} signs; use 3 or another opponent")


def _table(game: Game) -> dict[str, Any]:
    return {
        "rounds": game.rules.rounds,
        "payoff": game.rules.payoff.tolist(),
        "recent": [played._asdict() for played in game.history[-RECENT_ROUNDS:]],
        **_position(game),
    }


def _position(game: Game) -> dict[str, Any]:
    return {
        "played": len(game.history),
        "tally": game.tally,
        "over": game.over,
        "forfeit": game.forfeit and game.forfeit.reason,
        "commitment": game.commitment,
    }


def _link_network(options: dict[str, Any]) -> LinkNetwork:
    if type(options["memory"]) is not int or not 1 <= options["memory"] <= MAX_MEMORY:
        raise ArenaError(f"memory must be a whole number from 1 to {MAX_MEMORY}")
    if type(options["draws_lose"]) is not bool:
        raise ArenaError("draws_lose must be true or false")
    return LinkNetwork(**options)
