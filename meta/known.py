"""The layer that finds which of many known bots the opponent is, and counters it."""

import math
from collections.abc import Iterable, Sequence
from time import perf_counter
from typing import Annotated, Any

import numpy as np

from meta.fallback import RandomFallback
from meta.lineup import FIRST_MOVE_SECONDS, ChargedSuspect, Lineup
from meta.play_for_result import PlayForResult
from meta.supervision import current_supervision, report_benching, takes_observation
from policies.hosted.follower import FollowedBot
from policies.hosted.host import Host, HostLost
from policies.policy import Policy, PolicyError, PolicyLike, as_policy, checked_distribution
from policies.ranges import AnyNumber, Range
from policies.rules import Distribution, Rules
from policies.transforms import Wrapper

MOVE_SECONDS = 0.2
# The host is killed when one step takes this long, beyond the wait for one move.
HANG_SECONDS = 2.5
# That wait, in `move_seconds`: while no bot has proved itself, and once one has.
SHORT_WAIT, LONG_WAIT = 1.25, 4


class KnownBots(Wrapper):
    """Plays a policy, until the opponent proves to be one of many known bots; then counters it.

    Each move's time goes to the bots that best fit the opponent's moves so far. The others
    wait, catch up if time is left, and are dropped once they clearly do not fit. They run in
    another process, so one that fails, hangs or lacks a library is only dropped too. While no
    bot fits, or where no process can start, the moves are exactly the policy's. `with_known`
    puts this layer in its place in a preset.

    Args:
        policy: What to play against strangers.
        known: Policies that the opponent may be running, as from `arena.load_policies`.
        move_seconds: The time that a move may spend on them. A move waits for them a
            quarter longer at most, or four times as long once a bot has proved itself.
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
        move_seconds: Annotated[float, Range(0, 3600, open_low=True)] = MOVE_SECONDS,
        proof: AnyNumber = 2.0,
    ) -> None:
        super().__init__(policy)
        self.known = known
        self.move_seconds = move_seconds
        self.proof = proof

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        began = perf_counter()
        super().start(rules, rng)
        # Spawning leaves `rng` as it was, and so the policy's moves too.
        seeds = rng.spawn(1)[0].integers(2**63, size=len(self.known)).tolist()
        bots = [self._limited(b) for b in map(as_policy, self.known) if b.supports(rules.signs)]
        suspects = [ChargedSuspect(n, bot, rules, seeds[n]) for n, bot in enumerate(bots)]
        # They start only in a host. Here they stay as new, for the next host if one is lost.
        self._lineup = Lineup(suspects, self.proof, self.move_seconds)
        self._suspects = self._lineup.suspects
        self._supervision = current_supervision()
        self._rounds: list[tuple[int, int, float]] = []
        self._host: Host | None = None
        self._is_asked, self._told = False, 0
        self._best = "", math.nan
        self._decide(began + FIRST_MOVE_SECONDS)

    def predict(self) -> Distribution:
        return np.dot(self._leader[1], self.rules.replies) if self._leader else self._without

    def update(self, mine: int, theirs: int) -> None:
        self._rounds.append((mine, theirs, float(self._without.dot(self.rules.payoff[:, theirs]))))
        self.inner.update(mine, theirs)
        self._decide()

    def explain(self) -> dict[str, str]:
        if self._leader:
            return {"selector": "KnownBots", "row": f"Counter({self._leader[0]})"}
        return self.inner.explain()

    def trace_columns(self) -> dict[str, Any]:
        label, evidence = self._best
        return {"suspects": len(self._suspects), "suspect": label, "evidence": evidence}

    def _limited(self, bot: Policy) -> Policy:
        return bot.replace(step_seconds=self.move_seconds) if isinstance(bot, FollowedBot) else bot

    def _decide(self, deadline: float = 0.0) -> None:
        self._without = checked_distribution(self.inner.predict(), self.rules, self.inner)
        wait = LONG_WAIT if self._best[1] > self._lineup.needed else SHORT_WAIT
        deadline = max(deadline, perf_counter() + wait * self.move_seconds)
        self._leader: Any = self._consult(deadline)
        self.anticipated = None if self._leader else self.inner.anticipated
        if self._host and not self._suspects:
            self._host.stop()

    def _consult(self, deadline: float) -> Any:
        """The trusted bot's label and forecast, if there is one and the host says so in time."""
        while self._suspects and perf_counter() < deadline and (host := self._live_host()):
            if not self._is_asked:
                host.send(self._rounds[self._told :])
                self._is_asked, self._told = True, len(self._rounds)
            try:
                reply = host.receive(deadline - perf_counter())
            except HostLost as loss:
                self._host = None
                if host.board.blamed < 0:
                    self._give_up(loss)
                self._drop({host.board.blamed: str(loss)})
                continue
            if reply:
                self._is_asked, self._best = False, reply["best"]
                self._drop(reply["dropped"])
                if self._told == len(self._rounds):
                    return reply["leader"]
        return None

    def _live_host(self) -> Host | None:
        if not self._host:
            self._is_asked, self._told = False, 0
            try:
                self._host = Host(self._lineup.answer, HANG_SECONDS + LONG_WAIT * self.move_seconds)
                if self._supervision:
                    self._supervision.endings.append(self._host.stop)
            except (OSError, RuntimeError) as error:
                self._give_up(error)
        return self._host

    def _drop(self, faults: dict[int, str]) -> None:
        for number, fault in faults.items():
            suspect = self._suspects.pop(number, None)
            if suspect and fault and self._supervision:
                report_benching(f"the known bot {suspect.label}", fault)

    def _give_up(self, error: Exception) -> None:
        self._suspects.clear()
        report_benching("the known bots", f"no process can be started for them ({error})")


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
