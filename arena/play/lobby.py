"""The games behind the web page, and the JSON that it trades with them."""

import secrets
from typing import Any

from arena.errors import ArenaError
from arena.play.game import Game
from meta.presets import PRESETS
from policies.catalogue import POLICIES
from policies.link_network import LinkNetwork
from policies.rules import SIGN_NAMES, Rules

MAX_GAMES = 16
MAX_MEMORY = 50
SIGN_COUNTS = (3, 5)
OPPONENTS = PRESETS | POLICIES


class Lobby:
    """Holds the latest games. The page names an opponent; it can never give a file or code."""

    def __init__(self, opponent: str, rules: Rules, seed: int | None) -> None:
        self._opponent, self._rules, self._seed = opponent, rules, seed
        self._games: dict[str, Game] = {}
        _check_choice(opponent, rules.signs)

    def options(self, request: dict[str, Any]) -> dict[str, Any]:
        """What the page offers, and what it starts with."""
        opponents = [
            {
                "name": name,
                "summary": summary,
                "signs": [n for n in SIGN_COUNTS if policy.supports(n)],
            }
            for name, (policy, summary) in OPPONENTS.items()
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
        """Begin a game, and forget the one left alone the longest if there are too many."""
        name, signs = request.get("opponent"), request.get("signs")
        _check_choice(name, signs)
        policy = _link_network(request) if name == "link_network" else OPPONENTS[str(name)].policy
        rules = Rules(request["signs"], self._rules.rounds)
        key = secrets.token_hex(16)
        game = self._games[key] = Game(policy, rules, name=str(name), seed=self._seed)
        if len(self._games) > MAX_GAMES:
            del self._games[next(iter(self._games))]
        settings = {"rounds": rules.rounds, "payoff": rules.payoff.tolist()}
        return {"game": key, "commitment": game.commitment, **settings}

    def move(self, request: dict[str, Any]) -> dict[str, Any]:
        """Play a round."""
        game = self._game(request)
        played = game.play(request.get("move", -1))
        state = {"tally": game.tally, "over": game.over, "commitment": game.commitment}
        return played._asdict() | state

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
        return self._games[key]


def _check_choice(name: Any, signs: Any) -> None:
    if not isinstance(name, str) or name not in OPPONENTS:
        raise ArenaError(f"the page has only built-in opponents, not {name!r:.60}; see rps list")
    if type(signs) is not int or signs not in SIGN_COUNTS:
        raise ArenaError(f"the page plays with 3 or 5 signs, not {signs!r:.30}")
    if not OPPONENTS[name].policy.supports(signs):
        raise ArenaError(f"{name} cannot play with {signs} signs; use 3 or another opponent")


def _link_network(request: dict[str, Any]) -> LinkNetwork:
    options = {key: request.get(key, usual) for key, usual in LinkNetwork().arguments().items()}
    if type(options["memory"]) is not int or not 1 <= options["memory"] <= MAX_MEMORY:
        raise ArenaError(f"memory must be a whole number from 1 to {MAX_MEMORY}")
    if type(options["draws_lose"]) is not bool:
        raise ArenaError("draws_lose must be true or false")
    return LinkNetwork(**options)
