"""Which of a user's bots sat in a seat, found by running each one there."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import process_time
from typing import NamedTuple

import numpy as np

from arena.players.player import PolicyPlayer
from arena.running.match import Match
from arena.running.worker import working_on
from arena.showing.text import plain
from arena.studying.explaining.luck import SIGNIFICANCE, chance_of_hits, is_tied
from arena.studying.explaining.predictors import MAX_STUDIED
from meta.suspect import PlayedRound, Suspect
from policies.policy import Policy
from policies.rules import Distribution
from policies.transforms import strict_rows

# Many bots open at random. One that is still drawing at every step is given longer.
OPENING, LONGEST_OPENING = 40, 120
# From this many rounds after its opening, a suspect must fit better than random play does.
PROBATION = 40
NEAR_COPY = 0.85
MIN_SURE_ROUNDS = 30
STUCK_SECONDS = 0.9
# Generous, since a first move may import a large library.
MOVE_SECONDS = 30.0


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


class Trial(NamedTuple):
    """What became of a suspect in one seat.

    One that was followed to the end has `plays`, and `sure` marks the rounds in which it drew
    no random number. One that broke has a `failure`, and `is_stuck` if it was slow to do so.
    """

    plays: Distribution | None = None
    sure: tuple[bool, ...] = ()
    failure: str = ""
    is_stuck: bool = False


Lineup = dict[str, Trial]


def line_up(suspects: Iterable[PolicyPlayer], match: Match, seat: int) -> Lineup:
    """Follow in that seat each suspect that has the match's signs, for as long as it fits."""
    lineup = {}
    for suspect in suspects:
        name, policy, began = suspect.name, suspect.policy, process_time()
        try:
            with working_on(name, MOVE_SECONDS) as still_alive:
                if match.rounds and policy.supports(match.rules.signs):
                    lineup[name] = _follow(policy, match, seat, still_alive)
        except (Exception, SystemExit) as error:
            failure = plain(f"it failed: {type(error).__name__}: {error}", 300)
            lineup[name] = Trial(failure=failure, is_stuck=process_time() - began > STUCK_SECONDS)
    return lineup


def identify(lineup: Lineup, match: Match, seat: int) -> tuple[SuspectFit, ...]:
    """The suspects that fit beyond luck, the best first."""
    chance = float(match.rules.equilibrium.max())
    moves = np.frombuffer(match.moves[seat][:MAX_STUDIED], np.uint8)
    hits = {
        name: strict_rows(trial.plays)[np.arange(len(moves)), moves]
        for name, trial in lineup.items()
        if trial.plays is not None
    }
    ranked = sorted(hits, key=lambda name: (-hits[name].sum(), name))
    found = []
    for name in ranked:
        own, sure = hits[name], hits[name][list(lineup[name].sure)]
        p_value = min(1.0, len(lineup) * chance_of_hits(own.sum(), len(own), chance))
        # A bot that often plays at random is known by the rounds in which it does not.
        fits = own.mean() >= NEAR_COPY or (len(sure) >= MIN_SURE_ROUNDS and sure.mean() >= 0.95)
        if p_value < SIGNIFICANCE:
            played = bool(fits and is_tied(hits[ranked[0]], own))
            found.append(SuspectFit(name, float(own.mean()), p_value, played))
    return tuple(found)


def _follow(policy: Policy, match: Match, seat: int, still_alive: Callable[[], None]) -> Trial:
    """Weigh the evidence for it as an agent does for a bot that it knows."""
    moves = zip(match.moves[1 - seat][:MAX_STUDIED], match.moves[seat], strict=False)
    rounds = [PlayedRound(mine, theirs, 0.0) for mine, theirs in moves]
    suspect, plays = Suspect(policy, match.rules, seat), np.empty((len(rounds), match.rules.signs))
    sure: list[bool] = []
    opening, evidence_then = OPENING, 0.0
    for number, play in enumerate(plays):
        suspect.advance(rounds)
        still_alive()
        play[:] = suspect.forecast
        sure.append(bool(play.max() > 0.999) and not getattr(suspect.running, "drew", False))
        if number == opening:
            evidence_then = suspect.evidence
            opening += opening < LONGEST_OPENING and not any(sure)
        if number >= opening + PROBATION and suspect.evidence <= evidence_then:
            return Trial()
    return Trial(plays, tuple(sure))
