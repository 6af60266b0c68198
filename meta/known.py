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
from policies.hosted.follower import FollowedBot
from policies.policy import Policy, PolicyError, PolicyLike, as_policy, checked_distribution
from policies.rules import Distribution, Rules
from policies.settings import require_setting
from policies.transforms import Wrapper

MOVE_SECONDS = 0.2
# A suspect is dropped for good once its evidence, less the cost of running it, is below this.
LEAST_EVIDENCE, COST_OF_A_SECOND, COST_OF_A_MEGABYTE = -6.0, 1.0, 0.1
# This much is not counted, so that the machine has no say in a match among small bots.
FREE_SECONDS, FREE_SECONDS_A_ROUND, FREE_MEGABYTES = 0.5, 0.005, 20
# A suspect at even odds is followed for `HORIZON` rounds. Beyond that, all share the spare runs.
HORIZON, RUNS_A_BOT, SPARE_RUNS = 200, 1.5, 10
# A round that takes longer than this counts as several, when suspects wait for their turns.
USUAL_SECONDS, USUAL_LOADING_SECONDS = 0.002, 0.1
# A suspect with this much evidence may be a favourite, which has first call on a move's time.
LIKELY_EVIDENCE, FAVOURITE_RUNS = 2.0, 10
# Recent evidence that only a near copy reaches. It is followed with care, and ends the search.
CLOSE_FIT = 4.0
# Kaggle's overage pays for loading the bots on the first move, where it does no other harm.
FIRST_MOVE_SECONDS = 7.0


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

    >>> from policies import ContestScript, Random
    >>> from policies.seat import Seat
    >>> seat = Seat(KnownBots(Random(), [ContestScript("output = 'S'", "snips")]), Rules(), 0)
    >>> for _ in range(5):
    ...     seat.update(seat.move(), 2)
    >>> seat.policy.explain()["row"]
    'Counter(snips)'
    """

    def __init__(
        self,
        policy: PolicyLike,
        known: Sequence[PolicyLike],
        move_seconds: float = MOVE_SECONDS,
        proof: float = 2.0,
    ) -> None:
        super().__init__(policy)
        require_setting(move_seconds > 0, self, f"give move_seconds above 0, not {move_seconds}")
        self.known = known
        self.move_seconds = move_seconds
        self.proof = proof

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        deadline = perf_counter() + FIRST_MOVE_SECONDS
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
        # Libraries first, since a later move that loads one is slow.
        pairs = zip(bots, self._suspects, strict=True)
        for _, suspect in sorted(pairs, key=lambda pair: not _needs_libraries(pair[0])):
            if perf_counter() < deadline:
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
        self.anticipated = None if self._leader else self.inner.anticipated

    def _search(self) -> None:
        """Bring the favourites up to date, and then give the others their turns."""
        deadline = perf_counter() + self.move_seconds
        for favourite in self._favourites():
            self._share([favourite], FAVOURITE_RUNS, deadline)
        if not (self._leader and self._leader.recent > CLOSE_FIT):
            self._share(self._suspects, SPARE_RUNS + RUNS_A_BOT * self._count, deadline)

    def _favourites(self) -> list[Suspect]:
        """The leader, and the best fits: of late, in all, and for each round."""
        likely = [suspect for suspect in self._suspects if suspect.evidence > LIKELY_EVIDENCE]
        if not likely:
            return []
        best = (
            self._leader,
            max(likely, key=lambda suspect: suspect.recent),
            max(likely, key=lambda suspect: suspect.evidence),
            max(likely, key=lambda suspect: suspect.evidence / suspect.judged),
        )
        return list(dict.fromkeys(filter(None, best)))

    def _share(self, suspects: list[Suspect], runs: float, deadline: float) -> None:
        """Advance those that lag, each by rounds in proportion to its odds (Levin's search)."""
        lagging = (suspect for suspect in suspects if not suspect.is_current(self._rounds))
        waiting = sorted((self._turn(each), number, each) for number, each in enumerate(lagging))
        used = 0
        while waiting and perf_counter() < deadline:
            (is_spare, _), number, suspect = heapq.heappop(waiting)
            if used >= (min(runs, SPARE_RUNS) if is_spare else runs):
                break
            before = suspect.runs()
            if self._advance(suspect) and not suspect.is_current(self._rounds):
                heapq.heappush(waiting, (self._turn(suspect), number, suspect))
            used += suspect.runs() - before

    def _turn(self, suspect: Suspect) -> tuple[bool, float]:
        """Whether it is past its horizon, and the log of the work that it has had over its odds."""
        # A bot's many relatives fit a little, and would take all the runs on their record.
        log_odds = min(suspect.evidence, max(suspect.recent, 0) / 2) - self._cost(suspect)
        rounds = suspect.judged + 1
        work = max(rounds, (self._seconds[suspect] - USUAL_LOADING_SECONDS) / USUAL_SECONDS)
        return math.log(rounds / HORIZON) >= log_odds, math.log(work) - log_odds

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
            suspect.running.is_hurried = suspect.recent < CLOSE_FIT
            if not suspect.running.is_hurried:
                suspect.running.step_seconds = 4 * self.move_seconds
        is_worth_it = suspect.evidence - self._cost(suspect) > LEAST_EVIDENCE
        return fits or is_worth_it or self._drop(suspect)

    def _drop(self, suspect: Suspect) -> bool:
        self._suspects.remove(suspect)
        del self._seconds[suspect]
        return False

    def _cost(self, suspect: Suspect) -> float:
        free = FREE_SECONDS + FREE_SECONDS_A_ROUND * suspect.judged
        cost = COST_OF_A_SECOND * max(self._seconds[suspect] - free, 0)
        if isinstance(suspect.running, FollowedBot):
            cost += COST_OF_A_MEGABYTE * max(suspect.running.megabytes() - FREE_MEGABYTES, 0)
        return cost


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
