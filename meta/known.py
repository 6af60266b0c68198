"""The layer that finds which of many known bots the opponent is, and counters it."""

import heapq
import math
import sys
from collections.abc import Iterable, Sequence
from time import perf_counter, process_time
from typing import Any

import numpy as np

from meta.fallback import RandomFallback
from meta.play_for_result import PlayForResult
from meta.supervision import current_supervision, report_benching, takes_observation
from meta.suspect import PlayedRound, Suspect
from policies.following.follower import FollowedBot
from policies.policy import Policy, PolicyError, PolicyLike, as_policy, checked_distribution
from policies.rules import Distribution, Rules
from policies.transforms import Wrapper

MOVE_SECONDS = 0.2
# A suspect's promise is its evidence less its costs. Below this it is dropped for good.
LEAST_PROMISE = -6.0
COST_OF_A_RUN, COST_OF_A_SECOND = 0.002, 1.0
# Time under this is not counted, so that the clock has no say in a match among quick bots.
FREE_SECONDS, FREE_SECONDS_A_ROUND = 0.5, 0.005
# A move may take some runs for each known bot until round `WIDE_ROUNDS`, and ever fewer after.
RUNS_A_BOT, WIDE_ROUNDS, SPARE_RUNS = 1, 100, 20
# Kaggle's overage pays for loading libraries on the first move, where it does no other harm.
FIRST_MOVE_SECONDS = 6.0


class KnownBots(Wrapper):
    """Plays a policy, until the opponent proves to be one of many known bots; then counters it.

    Each move's time goes to the bots that best fit the opponent's moves so far. The others
    wait, catch up if time is left, and are dropped once they clearly do not fit. A bot that
    fails, hangs or lacks a library is dropped too. While no bot fits, the moves are exactly
    the policy's. `with_known` puts this layer in its place in a preset.

    Args:
        policy: What to play against strangers.
        known: Policies that the opponent may be running, as from `arena.load_policies`.
        move_seconds: The time that a move may spend on them. One step of a bot may take as
            long again, or four times that once the bot fits.
        proof: A bot is trusted once the log odds for it, after allowing for their number,
            reach this.
    """

    def __init__(
        self,
        policy: PolicyLike,
        known: Sequence[PolicyLike],
        move_seconds: float = MOVE_SECONDS,
        proof: float = 2.0,
    ) -> None:
        super().__init__(policy)
        self.known = known
        self.move_seconds = move_seconds
        self.proof = proof

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        # Spawning leaves `rng` as it was, and so the policy's moves too.
        seeds = rng.spawn(1)[0].integers(2**63, size=len(self.known)).tolist()
        bots = [bot for bot in map(as_policy, self.known) if bot.supports(rules.signs)]
        self._suspects = [
            Suspect(self._limited(bot), rules, seed) for bot, seed in zip(bots, seeds, strict=False)
        ]
        self._seconds = dict.fromkeys(self._suspects, 0.0)
        self._count = len(bots)
        self._needed = math.log(max(len(bots), 1)) + self.proof
        self._is_supervised = current_supervision() is not None
        self._rounds: list[PlayedRound] = []
        self._leader: Suspect | None = None
        deadline = perf_counter() + FIRST_MOVE_SECONDS
        for bot, suspect in zip(bots, list(self._suspects), strict=True):
            if _needs_libraries(bot) and perf_counter() < deadline:
                self._advance(suspect)
        self._decide()

    def predict(self) -> Distribution:
        return self._leader.forecast.dot(self.rules.replies) if self._leader else self._without

    def update(self, mine: int, theirs: int) -> None:
        payoff = float(self._without.dot(self.rules.payoff[:, theirs]))
        self._rounds.append(PlayedRound(mine, theirs, payoff))
        self.inner.update(mine, theirs)
        self._decide()

    def explain(self) -> dict[str, str]:
        if self._leader:
            return {"selector": "KnownBots", "row": f"Counter({self._leader.label})"}
        return self.inner.explain()

    def trace_columns(self) -> dict[str, Any]:
        best = max(self._suspects, key=lambda suspect: suspect.evidence, default=None)
        return {
            "suspects": len(self._suspects),
            "suspect": best.label if best else "",
            "evidence": best.evidence if best else math.nan,
        }

    def _limited(self, bot: Policy) -> Policy:
        return bot.replace(step_seconds=self.move_seconds) if isinstance(bot, FollowedBot) else bot

    def _decide(self) -> None:
        self._without = checked_distribution(self.inner.predict(), self.rules, self.inner)
        self._search()
        trusted = [
            suspect
            for suspect in self._suspects
            if suspect.evidence > self._needed
            and suspect.advantage > 0
            and suspect.is_current(self._rounds)
        ]
        self._leader = max(trusted, key=lambda suspect: suspect.evidence, default=None)
        self.anticipated = None if self._leader else getattr(self.inner, "anticipated", None)

    def _search(self) -> None:
        """Best-first search: always advance the most promising suspect that lags."""
        deadline = perf_counter() + self.move_seconds
        breadth = min(1.0, WIDE_ROUNDS / (len(self._rounds) + 1))
        runs_left = SPARE_RUNS + (0 if self._leader else RUNS_A_BOT * self._count * breadth)
        waiting = [
            (-self._promise(suspect), number, suspect)
            for number, suspect in enumerate(self._suspects)
            if not suspect.is_current(self._rounds)
        ]
        heapq.heapify(waiting)
        while waiting and runs_left > 0 and perf_counter() < deadline:
            _, number, suspect = heapq.heappop(waiting)
            runs = suspect.runs()
            if self._advance(suspect) and not suspect.is_current(self._rounds):
                heapq.heappush(waiting, (-self._promise(suspect), number, suspect))
            runs_left -= suspect.runs() - runs

    def _advance(self, suspect: Suspect) -> bool:
        """Take a suspect one round on. False if that is the end of it."""
        began, modules = process_time(), len(sys.modules)
        try:
            suspect.advance(self._rounds)
        except (Exception, SystemExit) as error:
            if self._is_supervised:
                report_benching(suspect.label, f"{type(error).__name__}: {error}")
            return self._drop(suspect)
        if len(sys.modules) == modules:  # A library loads once, for all the bots that use it.
            self._seconds[suspect] += process_time() - began
        fits = suspect.evidence > self._needed
        if isinstance(suspect.running, FollowedBot):
            suspect.running.is_hurried = not fits
            if fits:
                suspect.running.step_seconds = 4 * self.move_seconds
        return fits or self._promise(suspect) > LEAST_PROMISE or self._drop(suspect)

    def _drop(self, suspect: Suspect) -> bool:
        self._suspects.remove(suspect)
        del self._seconds[suspect]
        return False

    def _promise(self, suspect: Suspect) -> float:
        free = FREE_SECONDS + FREE_SECONDS_A_ROUND * suspect.judged
        slowness = max(self._seconds[suspect] - free, 0)
        return suspect.evidence - COST_OF_A_RUN * suspect.runs() - COST_OF_A_SECOND * slowness


def _needs_libraries(bot: Policy) -> bool:
    imports = bot.imports() if isinstance(bot, FollowedBot) else ()
    return any(name not in sys.stdlib_module_names and name != "numpy" for name in imports)


def with_known(policy: PolicyLike, known: Iterable[PolicyLike]) -> Policy:
    """A preset, or any policy, that also counters the known bots.

    The layer goes inside the policy's fallback, which still protects a win and retreats.

    Args:
        policy: What to play against strangers.
        known: Policies that the opponent may be running, as from `arena.load_policies`.

    >>> from meta import PlayForResult
    >>> from policies import Frequency, Pi
    >>> with_known(PlayForResult(Frequency()), [Pi()])
    PlayForResult(policy=KnownBots(Frequency(), [Pi()]))
    """
    bots = list(known) if isinstance(known, Iterable) and not isinstance(known, str) else [known]
    for bot in bots:
        if not (isinstance(bot, Policy) or callable(bot)) or takes_observation(bot):
            raise PolicyError(
                f"{bot!r:.60} is not a policy; load known bots with arena.load_policies"
            )
    policy = as_policy(policy)
    if not bots:
        return policy
    if isinstance(policy, PlayForResult | RandomFallback):
        return policy.replace(policy=with_known(policy.policy, bots))
    if isinstance(policy, KnownBots):
        return policy.replace(known=[*policy.known, *bots])
    return KnownBots(policy, bots)
