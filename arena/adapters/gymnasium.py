"""A Gymnasium environment. Importing this module registers it as `RockPaperScissors-v0`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError, import_extra
from arena.players import Player, PlayerSpec
from arena.players.player import Chair, Foul
from arena.players.pools import load_opponents
from arena.running.limits import make_rules
from arena.running.match import Forfeit, Match
from arena.running.referee import check_playable, seat_seed
from arena.running.seats import seated
from arena.running.turns import Seated
from arena.showing.text import nearest
from policies.settings import require_whole

if TYPE_CHECKING:
    import gymnasium
else:
    gymnasium = import_extra("gymnasium", "gymnasium")

Observation = NDArray[np.int64]
SIGN_COLOURS = (90, 90, 90), (86, 180, 233), (213, 94, 0), (0, 158, 115), (240, 228, 66)
SQUARE = 32


class RockPaperScissorsEnv(gymnasium.Env):
    """An episode is one match against an opponent drawn from `against`.

    An action is a move, and its reward is the round's payoff: 1, 0 or -1. An observation holds
    your move and theirs for each of the last rounds, the newest first. The value `signs` stands
    for a round before the first. `info` has the `opponent`, the `round` and the `margin`, and at
    the end the match's `score`.

    Args:
        against: A pool, a folder of bots, a player, or a list of those.
        rounds: Rounds in a match.
        signs: 3, 4 or 5.
        recall: How many rounds an observation holds.
        render_mode: `"rgb_array"` lets `render` draw the observation, a coloured square a move.

    Example:
        >>> env = RockPaperScissorsEnv("rock", recall=2)
        >>> observation, info = env.reset(seed=0)
        >>> observation, reward, terminated, truncated, info = env.step(1)
        >>> observation.tolist(), reward
        ([1, 0, 3, 3], 1.0)
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        against: PlayerSpec | Iterable[PlayerSpec] = "kaggle",
        *,
        rounds: int = 999,
        signs: int = 3,
        recall: int = 10,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ArenaError(f"render_mode must be 'rgb_array' or None, not {render_mode!r:.60}")
        self.render_mode = render_mode
        self.rules = make_rules(signs, require_whole("rounds", rounds))
        self.opponents = {player.name: player for player in load_opponents(against, signs)}
        if not self.opponents:
            raise ArenaError("the list of opponents is empty; name an opponent")
        for player in self.opponents.values():
            check_playable((player, player), self.rules)
        self.action_space = gymnasium.spaces.Discrete(signs)
        self._blank = np.full(2 * require_whole("recall", recall), signs, np.int64)
        self.observation_space = gymnasium.spaces.MultiDiscrete(self._blank + 1)
        self._recent = self._blank
        self._seat: Seated | None = None
        self._opponent: Player | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Begin a match. `options={"opponent": name}` chooses among the opponents."""
        super().reset(seed=seed)
        names = list(self.opponents)
        name = (options or {}).get("opponent", names[self.np_random.integers(len(names))])
        if name not in self.opponents:
            hint = nearest(str(name), names, "`env.opponents`")
            raise ArenaError(f"no opponent here is named {name!r}; {hint}")
        self.close()
        self._opponent, self._seed = self.opponents[name], int(self.np_random.integers(2**48))
        self._seat = seated(self._opponent, Chair(self.rules, seat_seed(self._seed, 1)))
        self._mine, self._theirs, self._margin = bytearray(), bytearray(), 0
        self._forfeits: tuple[Forfeit, ...] = ()
        self._recent = self._blank
        return self._recent.copy(), self._info(self._opponent)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play a round. If the opponent forfeits, the match ends and `info["forfeit"]` says why."""
        if self._seat is None or self._opponent is None:
            raise gymnasium.error.ResetNeeded("no match is in play; call reset() first")
        if not self.action_space.contains(action):
            last = self.rules.signs - 1
            raise ArenaError(f"an action is a whole number from 0 to {last}, not {action!r:.60}")
        mine, theirs = int(action), self._their_move(self._seat)
        reward = 0.0
        if theirs is not None:
            reward = float(self.rules.payoff[mine, theirs])
            self._margin += int(reward)
            self._mine.append(mine)
            self._theirs.append(theirs)
            self._recent = np.concatenate([[mine, theirs], self._recent[:-2]])
        info = self._info(self._opponent)
        if over := theirs is None or len(self._mine) == self.rules.rounds:
            self.close()
            info["score"] = self.match.score
        if self._forfeits:
            info["forfeit"] = self._forfeits[0].reason
        return self._recent.copy(), reward, over, False, info

    @property
    def match(self) -> Match:
        """The latest match so far, with you in seat 0, for `arena.explain` and the plots."""
        if self._opponent is None:
            raise gymnasium.error.ResetNeeded("no match has begun; call reset() first")
        moves = bytes(self._mine), bytes(self._theirs)
        return Match(("you", self._opponent.name), self.rules, self._seed, moves, self._forfeits)

    def render(self) -> Any:
        """The observation as an image: your moves above theirs, the newest on the left."""
        if self.render_mode is None:
            return None
        colours = np.array([*SIGN_COLOURS[: self.rules.signs], (255, 255, 255)], np.uint8)
        return colours[self._recent.reshape(-1, 2).T].repeat(SQUARE, 0).repeat(SQUARE, 1)

    def close(self) -> None:
        """Let the opponent go."""
        seat, self._seat = self._seat, None
        if seat:
            seat.close()

    def _their_move(self, seat: Seated) -> int | None:
        try:
            return seat.move(self._mine[-1] if self._mine else None)
        except Foul as foul:
            self._forfeits = (Forfeit(1, len(self._mine), str(foul)),)
            return None
        except ArenaError:
            self.close()
            raise

    def _info(self, opponent: Player) -> dict[str, Any]:
        return {"opponent": opponent.name, "round": len(self._mine), "margin": self._margin}


gymnasium.register("RockPaperScissors-v0", f"{__name__}:RockPaperScissorsEnv")
