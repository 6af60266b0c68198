"""The search among known bots for the one that the opponent is running. It runs in a host."""

import gc
import heapq
import math
import signal
import sys
import threading
from collections.abc import Iterable, Sequence
from operator import attrgetter
from time import perf_counter, process_time
from typing import Any

from meta.suspect import PlayedRound, Suspect
from policies.hosted.follower import LOADING_SECONDS, FollowedBot
from policies.hosted.host import STEP_MEGABYTES, Host, peak_megabytes
from policies.hosted.watchdog import interrupt_thread
from policies.policy import Policy
from policies.rules import Rules

# A suspect is dropped for good once its evidence, less the cost of running it, is below this.
LEAST_EVIDENCE, COST_OF_A_SECOND, COST_OF_A_MEGABYTE = -6.0, 1.0, 0.1
# This much is not counted, so that the machine has no say in a match among small bots.
FREE_SECONDS, FREE_SECONDS_A_ROUND, FREE_MEGABYTES = 0.5, 0.005, 20
# Waiting counts for less than computing, since a busy machine makes every bot wait.
WAITING_WEIGHT = 0.1
# A suspect at even odds is followed for `HORIZON` rounds. Beyond that, all share the spare runs.
HORIZON, RUNS_A_BOT, SPARE_RUNS = 200, 1.5, 10
# Following a random move takes about four runs. A round that takes more counts as several,
# so the runs that a match gives to strangers are bounded, whatever the bots are.
RUNS_A_ROUND = 5
# So does a round that takes longer than this, when suspects wait for their turns.
USUAL_SECONDS, USUAL_LOADING_SECONDS = 0.002, 0.1
# A suspect with this much evidence may be a favourite, which has first call on a move's time.
LIKELY_EVIDENCE, FAVOURITE_RUNS = 2.0, 10
# Recent evidence that only a near copy reaches. It is followed with care, and ends the search.
CLOSE_FIT = 4.0
# Kaggle's overage pays for loading the bots on the first move, where it does no other harm.
FIRST_MOVE_SECONDS = 7.0


class ChargedSuspect(Suspect):
    """A suspect with an account of what it has taken, and of the threads that it left running.

    Its `turn` says whether it is past its horizon, and the log of its work so far over its odds.
    """

    def __init__(self, number: int, policy: Policy, rules: Rules, seed: int) -> None:
        super().__init__(policy, rules, seed)
        self.number = number
        self.seconds = self.wall_seconds = self.megabytes = 0.0
        self.threads: list[Any] = []
        self.turn = False, 0.0

    def advance(self, rounds: Sequence[PlayedRound]) -> None:
        began, busy, megabytes = perf_counter(), process_time(), peak_megabytes()
        modules, threads = len(sys.modules), threading.enumerate()
        try:
            super().advance(rounds)
        finally:
            for timer in (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF):
                signal.setitimer(timer, 0)  # It would go off in another bot's step.
            self.threads += [thread for thread in threading.enumerate() if thread not in threads]
        if len(sys.modules) == modules:  # A library loads once, for all the bots that use it.
            wall_seconds = perf_counter() - began
            self.wall_seconds += wall_seconds
            self.seconds += max(process_time() - busy, WAITING_WEIGHT * wall_seconds)
            self.megabytes += peak_megabytes() - megabytes
        # A bot's many relatives fit a little, and would take all the runs on their record.
        log_odds = min(self.evidence, max(self.recent, 0) / 2) - self.cost()
        length = max(self.judged + 1, self.runs() / RUNS_A_ROUND)
        work = max(length, (self.seconds - USUAL_LOADING_SECONDS) / USUAL_SECONDS)
        self.turn = math.log(length / HORIZON) >= log_odds, math.log(work) - log_odds

    def cost(self) -> float:
        """What it has taken, in the units of evidence."""
        seconds = max(self.seconds - FREE_SECONDS - FREE_SECONDS_A_ROUND * self.judged, 0)
        megabytes = max(self.megabytes - FREE_MEGABYTES, 0)
        return COST_OF_A_SECOND * seconds + COST_OF_A_MEGABYTE * megabytes


class Lineup:
    """Shares each move's time among the `suspects`, which are kept by their numbers.

    `needed` is the evidence at which one is trusted.
    """

    def __init__(self, suspects: list[ChargedSuspect], proof: float, move_seconds: float) -> None:
        self.suspects = {suspect.number: suspect for suspect in suspects}
        self.needed = math.log(len(suspects) or 1) + proof
        self._runs = SPARE_RUNS + RUNS_A_BOT * len(suspects)
        self._move_seconds = move_seconds
        self._rounds: list[PlayedRound] = []
        self._leader: ChargedSuspect | None = None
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
            for suspect in self.suspects.values()
            if suspect.evidence > self.needed
            and suspect.advantage > 0
            and suspect.is_current(self._rounds)
        ]
        leader = self._leader = max(trusted, key=attrgetter("evidence"), default=None)
        best = max(self.suspects.values(), key=attrgetter("evidence"), default=None)
        return {
            "leader": leader and (leader.label, leader.forecast.tolist()),
            "best": (best.label, best.evidence) if best else ("", math.nan),
            "dropped": self._dropped,
        }

    def _load(self) -> None:
        self._is_loaded, deadline = True, perf_counter() + FIRST_MOVE_SECONDS
        # A full collection visits every bot's memory, so it must be rarer the more there are.
        gc.set_threshold(*gc.get_threshold()[:2], max(len(self.suspects), 10))
        # Libraries first, since a later move that loads one is slow.
        for suspect in sorted(self.suspects.values(), key=_needs_libraries, reverse=True):
            if perf_counter() < deadline:
                self._advance(suspect)

    def _search(self) -> None:
        """Bring the favourites up to date, and then give the others their turns."""
        deadline = perf_counter() + self._move_seconds
        for favourite in self._favourites():
            self._share([favourite], FAVOURITE_RUNS, deadline)
        if not (self._leader and self._leader.recent > CLOSE_FIT):
            self._share(self.suspects.values(), self._runs, deadline)

    def _favourites(self) -> list[ChargedSuspect]:
        """The leader, and the best fits: of late, in all, and for each round."""
        likely = [each for each in self.suspects.values() if each.evidence > LIKELY_EVIDENCE]
        if not likely:
            return []
        best = (
            self._leader,
            max(likely, key=lambda suspect: suspect.recent),
            max(likely, key=lambda suspect: suspect.evidence),
            max(likely, key=lambda suspect: suspect.evidence / suspect.judged),
        )
        return list(dict.fromkeys(filter(None, best)))

    def _share(self, suspects: Iterable[ChargedSuspect], runs: float, deadline: float) -> None:
        """Advance those that lag, each by rounds in proportion to its odds (Levin's search)."""
        waiting = [(each.turn, each.number) for each in suspects]
        heapq.heapify(waiting)
        used = 0
        while waiting and perf_counter() < deadline:
            (is_spare, _), number = heapq.heappop(waiting)
            if used >= (SPARE_RUNS if is_spare else runs):
                break
            suspect = self.suspects.get(number)
            if suspect and not suspect.is_current(self._rounds):
                before = suspect.runs()
                self._advance(suspect)
                used += suspect.runs() - before
                heapq.heappush(waiting, (suspect.turn, number))

    def _advance(self, suspect: ChargedSuspect) -> None:
        """Take a suspect one round on, and drop it if it fails, costs too much or does not fit."""
        if not self._has_threads:
            self._host.board.blamed = suspect.number
        self._host.begin_step()
        threads = len(suspect.threads)
        try:
            suspect.advance(self._rounds)
            fault = self._excess(suspect)
        except BaseException as error:
            fault = f"{type(error).__name__}: {error}"[:300]
        # A thread can wreck the host at any time, so the last bot to leave one takes the blame.
        if len(suspect.threads) > threads:
            self._has_threads, self._host.board.blamed = True, suspect.number
        if fault or suspect.evidence <= min(self.needed, LEAST_EVIDENCE + suspect.cost()):
            self._drop(suspect, fault)
        elif isinstance(suspect.running, FollowedBot):
            suspect.running.is_hurried = suspect.recent < CLOSE_FIT
            if not suspect.running.is_hurried:
                suspect.running.step_seconds = 4 * self._move_seconds

    def _excess(self, suspect: ChargedSuspect) -> str:
        if suspect.wall_seconds > 2 * LOADING_SECONDS + self._move_seconds * suspect.judged:
            return f"took over {self._move_seconds:g} s a move"
        return f"took over {STEP_MEGABYTES} MB" if suspect.megabytes > STEP_MEGABYTES else ""

    def _drop(self, suspect: ChargedSuspect, fault: str) -> None:
        del self.suspects[suspect.number]
        self._dropped[suspect.number] = fault
        for thread in suspect.threads:
            if thread.is_alive():
                interrupt_thread(thread.ident)


def _needs_libraries(suspect: Suspect) -> bool:
    imports = suspect.policy.imports() if isinstance(suspect.policy, FollowedBot) else ()
    return any(name not in sys.stdlib_module_names and name != "numpy" for name in imports)
