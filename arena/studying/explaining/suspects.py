"""Which of a user's bots sat in a seat, found by running each one there."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from time import process_time

import numpy as np

from arena.running.match import Match
from arena.showing.text import plain
from arena.studying.explaining.forecasts import MAX_STUDIED, Plays
from arena.studying.explaining.luck import SIGNIFICANCE, chance_of_hits
from arena.studying.explaining.workers import running_suspect
from policies.policy import Policy, checked_distribution, started
from policies.rules import Distribution
from policies.transforms import strict_rows

# Many bots open at random. One that is still drawing at every step is given longer.
OPENING, LONGEST_OPENING = 40, 120
# A suspect is dropped once chance explains its hits this much better than this hit rate does.
ODDS, FITTING_RATE = 150, 0.55
NEAR_COPY = 0.85
MIN_SURE_ROUNDS = 30
STUCK_SECONDS = 0.9


@dataclass(frozen=True)
class SuspectFit:
    """A bot that made a player's move beyond luck: in `hit_rate` of the rounds.

    `played` says that it fits well enough to be the player, and that no other suspect fits
    clearly better. `p_value` allows for the number of suspects.
    """

    name: str
    hit_rate: float
    p_value: float
    played: bool


@dataclass
class Lineup:
    """What became of some suspects in one seat.

    `plays` are of those followed to the end, and `sure` marks the rounds in which one of
    those drew no random number. `failed` has the reasons of those that broke, and
    `stuck` names those of them that were slow to do so.
    """

    tried: int = 0
    plays: Plays = field(default_factory=dict)
    sure: dict[str, list[bool]] = field(default_factory=dict)
    failed: dict[str, str] = field(default_factory=dict)
    stuck: set[str] = field(default_factory=set)

    def add(self, other: "Lineup") -> None:
        """Take in more suspects of the same seat."""
        self.tried += other.tried
        self.plays |= other.plays
        self.sure |= other.sure
        self.failed |= other.failed
        self.stuck |= other.stuck


def line_up(suspects: Mapping[str, Policy], match: Match, seat: int) -> Lineup:
    """Follow each suspect in that seat, for as long as it fits."""
    lineup = Lineup()
    for name, policy in suspects.items():
        if not match.rounds:
            break
        began = process_time()
        try:
            with running_suspect(name) as still_alive:
                if not policy.supports(match.rules.signs):
                    continue
                lineup.tried += 1
                if followed := _follow(policy, match, seat, still_alive):
                    lineup.plays[name], lineup.sure[name] = followed
        except (Exception, SystemExit) as error:
            lineup.failed[name] = plain(f"it failed: {type(error).__name__}: {error}", 300)
            if process_time() - began > STUCK_SECONDS:
                lineup.stuck.add(name)
    return lineup


def identify(lineup: Lineup, match: Match, seat: int) -> tuple[SuspectFit, ...]:
    """The suspects that fit beyond luck, the best first."""
    chance = float(match.rules.equilibrium.max())
    moves = np.frombuffer(match.moves[seat][:MAX_STUDIED], np.uint8)
    hits = {name: strict_rows(p)[np.arange(len(moves)), moves] for name, p in lineup.plays.items()}
    ranked = sorted(hits, key=lambda name: (-hits[name].sum(), name))
    found = []
    for name in ranked:
        own, sure = hits[name], hits[name][lineup.sure[name]]
        p_value = min(1.0, lineup.tried * chance_of_hits(own.sum(), len(own), chance))
        # A bot that often plays at random is known by the rounds in which it does not.
        fits = own.mean() >= NEAR_COPY or (len(sure) >= MIN_SURE_ROUNDS and sure.mean() >= 0.95)
        gaps = hits[ranked[0]] - own
        is_tied = gaps.sum() <= 2 * math.sqrt((gaps**2).sum())
        if p_value < SIGNIFICANCE:
            found.append(SuspectFit(name, float(own.mean()), p_value, bool(fits and is_tied)))
    return tuple(found)


def _follow(
    policy: Policy, match: Match, seat: int, still_alive: Callable[[], None]
) -> tuple[Distribution, list[bool]] | None:
    """Its plays, and the rounds in which it was sure of them. None if it stopped fitting."""
    rules = match.rules
    chance = float(rules.equilibrium.max())
    for_hit, for_miss = math.log(FITTING_RATE / chance), math.log((1 - FITTING_RATE) / (1 - chance))
    running = started(policy, rules, np.random.default_rng(seat))
    plays = np.empty((min(match.rounds, MAX_STUDIED), rules.signs))
    sure: list[bool] = []
    evidence, opening = 0.0, OPENING
    moves = zip(plays, match.moves[seat], match.moves[1 - seat], strict=False)
    for number, (play, mine, theirs) in enumerate(moves):
        play[:] = checked_distribution(running.predict(), rules, running)
        chances = play.tolist()
        top = max(chances)
        sure.append(top > 0.999 and not getattr(running, "drew", False))
        if number == opening < LONGEST_OPENING and not any(sure):
            opening += 1
        if number >= opening:
            hit = (chances[mine] == top) / chances.count(top)
            evidence += hit * for_hit + (1 - hit) * for_miss
            if evidence < -math.log(ODDS):
                return None
        still_alive()
        if number + 1 < len(plays):
            running.update(mine, theirs)
    return plays, sure
