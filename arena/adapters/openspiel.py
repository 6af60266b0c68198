"""Any policy as a bot for OpenSpiel's repeated Rock-Paper-Scissors."""

from typing import TYPE_CHECKING, Any

import numpy as np

from arena.errors import ArenaError, import_extra
from arena.players import PlayerSpec, load_policy
from policies.rules import Rules
from policies.seat import Seat

if TYPE_CHECKING:
    import pyspiel
else:
    pyspiel = import_extra("pyspiel", "openspiel")

GAME = "repeated_game(stage_game=matrix_rps(),num_repetitions=1000)"


class OpenSpielBot(pyspiel.Bot):
    """A policy that goes wherever a bot from `pyspiel.make_roshambo_bot` does.

    It reads the moves from each state's history, and the match's length from the game.

    Args:
        policy: A policy, its name, or `file.py:name`.
        player_id: Its seat, 0 or 1.
        seed: The same seed gives the same series of matches. By default a fresh one.

    Example:
        >>> game = pyspiel.load_game("repeated_game(stage_game=matrix_rps(),num_repetitions=9)")
        >>> bots = [OpenSpielBot("paper", 0), pyspiel.make_roshambo_bot(1, "rockbot")]
        >>> pyspiel.evaluate_bots(game.new_initial_state(), bots, 0)
        [9.0, -9.0]
    """

    def __init__(self, policy: PlayerSpec, player_id: int, seed: int | None = None) -> None:
        pyspiel.Bot.__init__(self)
        if player_id not in (0, 1):
            raise ArenaError(f"player_id must be 0 or 1, not {player_id!r}")
        self._policy = load_policy(policy)
        self._player_id = player_id
        self._seeds = np.random.default_rng(seed)
        self.restart()

    def player_id(self) -> int:
        """Its seat."""
        return self._player_id

    def restart(self) -> None:
        """Forget the match."""
        self._seat: Seat | None = None
        self._seen: list[int] = []

    def restart_at(self, state: Any) -> None:
        """Forget the match. The next step catches up with its state's history."""
        self.restart()

    def step(self, state: Any) -> int:
        """Its move in that state."""
        return self._caught_up(state).move()

    def provides_policy(self) -> bool:
        """It can give its distribution."""
        return True

    def get_policy(self, state: Any) -> list[tuple[int, float]]:
        """Each move with its probability."""
        chances = self._caught_up(state).policy.predict()
        return [(move, float(chance)) for move, chance in enumerate(chances)]

    def step_with_policy(self, state: Any) -> tuple[list[tuple[int, float]], int]:
        """Its distribution, and a move drawn from it."""
        return self.get_policy(state), self.step(state)

    def _caught_up(self, state: Any) -> Seat:
        history = state.history()
        if self._seat is None or history[: len(self._seen)] != self._seen:
            rules, seed = _rules_of(state.get_game()), int(self._seeds.integers(2**48))
            self._seat, self._seen = Seat(self._policy, rules, seed), []
        for first in range(len(self._seen), len(history), 2):
            self._seat.update(
                history[first + self._player_id], history[first + 1 - self._player_id]
            )
        self._seen = history
        return self._seat


def _rules_of(game: Any) -> Rules:
    """Judge the game by its payoffs, since `create_repeated_game` does not record its stage."""
    state, signs = game.new_initial_state(), range(3)
    is_repeated = game.get_type().short_name == "repeated_game"
    if is_repeated and game.num_players() == 2 and game.num_distinct_actions() == 3:
        payoff = [[_first_reward(state.clone(), a, b) for b in signs] for a in signs]
        if payoff == Rules().payoff.tolist():
            return Rules(rounds=game.max_game_length())
    raise ArenaError(f"a policy cannot play {game}; load a game such as {GAME}")


def _first_reward(state: Any, *moves: int) -> float:
    state.apply_actions(list(moves))
    return state.rewards()[0]
