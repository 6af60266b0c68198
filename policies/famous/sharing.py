"""Work that several famous bots need, done once a round for all of them and for both seats."""

from typing import Any, TypeVar

import numpy as np

from policies.famous.suffixes import MATCHED_STREAMS, StreamHistory, SuffixMatches
from policies.policy import PolicyError
from policies.rules import Rules
from policies.simple import Prepared

_Machine = TypeVar("_Machine")
OTHER_SEATS_STREAM = {"joint": "joint", "theirs": "mine", "mine": "theirs"}


class SharedWork:
    """One match as seat 0 and seat 1 see it, and the machines that their bots have asked for.

    A machine is built from this object and its own settings. Its `advance(mine, theirs)` gets
    each round as seat 0 sees it, before any bot does. No machine draws at random, so a bot
    plays the same moves in company as it does alone.
    """

    def __init__(self) -> None:
        self.rounds = 0
        self._matches = {stream: SuffixMatches(0) for stream in MATCHED_STREAMS}
        mirrored = {stream: self._matches[OTHER_SEATS_STREAM[stream]] for stream in MATCHED_STREAMS}
        self.histories = StreamHistory(self._matches), StreamHistory(mirrored)
        self._machines: dict[tuple[Any, ...], Any] = {}

    def match_up_to(self, limit: int, streams: tuple[str, ...] = MATCHED_STREAMS) -> None:
        """Have these streams' suffixes matched up to at least this length."""
        for stream in streams:
            self._matches[stream].limit = max(self._matches[stream].limit, limit)

    def machine(self, kind: type[_Machine], *settings: Any) -> _Machine:
        """The one machine of this kind with these settings."""
        key = (kind, *settings)
        if key not in self._machines:
            self._machines[key] = kind(self, *settings)  # type: ignore[call-arg]
        return self._machines[key]

    def advance(self, mine: int, theirs: int) -> None:
        """Take in a round."""
        self.rounds += 1
        self.histories[0].append(mine, theirs)
        self.histories[1].append(theirs, mine)
        joint, of_theirs, of_mine = self._matches.values()
        if joint.limit:
            joint.append(3 * mine + theirs)
        if of_theirs.limit:
            of_theirs.append(theirs)
        if of_mine.limit:
            of_mine.append(mine)
        for machine in self._machines.values():
            machine.advance(mine, theirs)


class SharingPolicy(Prepared):
    """The base of bots that `decide` from `SharedWork`: a pool's, or else their own."""

    three_signs_only = True
    _offered: tuple[SharedWork, int] | None = None

    def share(self, work: SharedWork, seat: int) -> None:
        """Use this work in the next match. All who do must be told of each round in turn."""
        # A subclass with its own `update` may pass on other moves than those that were played.
        if type(self).update is SharingPolicy.update:
            self._offered = work, seat

    def start(self, rules: Rules, rng: np.random.Generator) -> None:
        super().start(rules, rng)
        self.work, self.seat = self._offered or (SharedWork(), 0)
        self._offered = None
        self.history = self.work.histories[self.seat]
        self.rounds = 0

    def update(self, mine: int, theirs: int) -> None:
        self.rounds = rounds = self.rounds + 1
        if rounds > self.work.rounds:
            self.work.advance(*((theirs, mine) if self.seat else (mine, theirs)))
        elif rounds < self.work.rounds:
            raise PolicyError(f"{self.label()} has missed rounds; update all of a pool together")
        self.decide()

    def decide(self) -> None:
        """Set `self.ready` for the next round."""
        raise NotImplementedError
