"""The search among known bots for the one that the opponent is running. It runs in a host."""

import heapq
import math
import signal
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from time import perf_counter, process_time
from typing import Any

from meta.suspect import PlayedRound, Suspect
from policies.hosted.follower import LOADING_SECONDS, FollowedBot
from policies.hosted.host import STEP_MEGABYTES, Host, peak_megabytes
from policies.hosted.watchdog import interrupt_thread
from policies.policy import Policy

# A suspect is dropped for good once its evidence, less the cost of running it, is below this.
LEAST_EVIDENCE, COST_OF_A_SECOND, COST_OF_A_MEGABYTE = -6.0, 1.0, 0.1
# This much is not counted, so that the machine has no say in a match among small bots.
FREE_SECONDS, FREE_SECONDS_A_ROUND, FREE_MEGABYTES = 0.5, 0.005, 20
# Waiting counts for less than computing, since a busy machine makes every bot wait.
WAITING_WEIGHT = 0.1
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


@dataclass
class BotAccount:
    """What the known bot of that number has taken, and left running."""

    number: int
    seconds: float = 0.0
    wall_seconds: float = 0.0
    megabytes: float = 0.0
    threads: list[Any] = field(default_factory=list)


class Lineup:
    """Shares each move's time among the suspects, which are given by their numbers.

    `count` is how many there were at first, and `needed` the evidence at which one is trusted.
    """

    def __init__(
        self, suspects: Mapping[int, Suspect], count: int, needed: float, move_seconds: float
    ) -> None:
        self._suspects = {suspect: BotAccount(number) for number, suspect in suspects.items()}
        self._count, self._needed, self._move_seconds = count, needed, move_seconds
        self._rounds: list[PlayedRound] = []
        self._leader: Suspect | None = None
        self._is_loaded = self._has_threads = False

    def answer(self, host: Host, rounds: list[Any]) -> dict[str, Any]:
        """Learn the new rounds. Say who is trusted and who has been dropped, in plain values."""
        self._host = host
        self._dropped: dict[int, str] = {}
        self._rounds += map(PlayedRound._make, rounds)
        if not self._is_loaded:
            self._load()
        self._search()
        trusted = [
            suspect
            for suspect in self._suspects
            if suspect.evidence > self._needed
            and suspect.advantage > 0
            and suspect.is_current(self._rounds)
        ]
        leader = self._leader = max(trusted, key=lambda suspect: suspect.evidence, default=None)
        best = max(self._suspects, key=lambda suspect: suspect.evidence, default=None)
        return {
            "leader": leader and (leader.label, leader.forecast.tolist()),
            "best": best and (best.label, best.evidence),
            "dropped": self._dropped,
        }

    def _load(self) -> None:
        self._is_loaded, deadline = True, perf_counter() + FIRST_MOVE_SECONDS
        # Libraries first, since a later move that loads one is slow.
        for suspect in sorted(self._suspects, key=lambda each: not _needs_libraries(each.policy)):
            if perf_counter() < deadline:
                self._advance(suspect)

    def _search(self) -> None:
        """Bring the favourites up to date, and then give the others their turns."""
        deadline = perf_counter() + self._move_seconds
        for favourite in self._favourites():
            self._share([favourite], FAVOURITE_RUNS, deadline)
        if not (self._leader and self._leader.recent > CLOSE_FIT):
            self._share([*self._suspects], SPARE_RUNS + RUNS_A_BOT * self._count, deadline)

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
        rounds, seconds = suspect.judged + 1, self._suspects[suspect].seconds
        work = max(rounds, (seconds - USUAL_LOADING_SECONDS) / USUAL_SECONDS)
        return math.log(rounds / HORIZON) >= log_odds, math.log(work) - log_odds

    def _advance(self, suspect: Suspect) -> bool:
        """Take a suspect one round on. False if that is the end of it."""
        account = self._suspects[suspect]
        try:
            self._run(suspect, account)
        except BaseException as error:
            return self._drop(suspect, f"{type(error).__name__}: {error}"[:300])
        if account.wall_seconds > 2 * LOADING_SECONDS + self._move_seconds * suspect.judged:
            return self._drop(suspect, f"took over {self._move_seconds:g} s a move")
        if account.megabytes > STEP_MEGABYTES:
            return self._drop(suspect, f"took over {STEP_MEGABYTES} MB")
        if isinstance(suspect.running, FollowedBot):
            suspect.running.is_hurried = suspect.recent < CLOSE_FIT
            if not suspect.running.is_hurried:
                suspect.running.step_seconds = 4 * self._move_seconds
        is_worth_it = suspect.evidence - self._cost(suspect) > LEAST_EVIDENCE
        return suspect.evidence > self._needed or is_worth_it or self._drop(suspect)

    def _run(self, suspect: Suspect, account: BotAccount) -> None:
        # A thread can wreck the host at any time, so the last bot to leave one takes the blame.
        if not self._has_threads:
            self._host.board.blamed = account.number
        self._host.begin_step()
        began, busy, megabytes = perf_counter(), process_time(), peak_megabytes()
        modules, threads = len(sys.modules), threading.enumerate()
        try:
            suspect.advance(self._rounds)
        finally:
            for timer in (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF):
                signal.setitimer(timer, 0)  # It would go off in another bot's step.
            if left := [thread for thread in threading.enumerate() if thread not in threads]:
                account.threads += left
                self._has_threads, self._host.board.blamed = True, account.number
        if len(sys.modules) == modules:  # A library loads once, for all the bots that use it.
            wall_seconds = perf_counter() - began
            account.wall_seconds += wall_seconds
            account.seconds += max(process_time() - busy, WAITING_WEIGHT * wall_seconds)
            account.megabytes += peak_megabytes() - megabytes

    def _drop(self, suspect: Suspect, fault: str = "") -> bool:
        account = self._suspects.pop(suspect)
        self._dropped[account.number] = fault
        for thread in account.threads:
            if thread.is_alive():
                interrupt_thread(thread.ident)
        return False

    def _cost(self, suspect: Suspect) -> float:
        account = self._suspects[suspect]
        seconds = max(account.seconds - FREE_SECONDS - FREE_SECONDS_A_ROUND * suspect.judged, 0)
        megabytes = max(account.megabytes - FREE_MEGABYTES, 0)
        return COST_OF_A_SECOND * seconds + COST_OF_A_MEGABYTE * megabytes


def _needs_libraries(bot: Policy) -> bool:
    imports = bot.imports() if isinstance(bot, FollowedBot) else ()
    return any(name not in sys.stdlib_module_names and name != "numpy" for name in imports)
