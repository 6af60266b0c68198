"""One match of many, boiled down to a line of the table."""

from dataclasses import dataclass
from typing import NamedTuple

from arena.measuring.stats.record import outcomes
from arena.studying.explaining import luck
from arena.studying.explaining.candidates import Candidates
from arena.studying.explaining.many.advice import Takeovers, takeovers
from arena.studying.explaining.one_match import profiles
from arena.studying.explaining.profile import Profile
from arena.studying.explaining.suspects import MIN_SURE_ROUNDS, line_up
from arena.studying.readers import Recording


@dataclass(frozen=True, slots=True)
class ReviewedEpisode:
    """One match from the team's side.

    `resembles` is the bot whose moves fit the opponent's, in `same_move` of the rounds, and
    `is_suspect` says that it is a suspect that fits well enough to be the opponent. `best_row`
    foresaw the opponent beyond luck, and `predictable_by` foresaw the team.
    """

    file: str
    seat: int
    opponent: str
    opponent_submission: int | None
    opponent_rating: float | None
    rounds: int
    result: str
    score: float
    margin: int
    deviations: float
    beyond_luck: bool
    forfeit: bool
    opponent_forfeit: bool
    resembles: str | None
    same_move: float | None
    is_suspect: bool
    best_row: str | None
    predictable_by: str | None


class Evidence(NamedTuple):
    """An episode's line, and what the findings over all episodes need of it.

    `fits` are the bots that it cannot tell from the opponent. `holdout` has the team's moves
    that were foreseen in the second half, that half's rounds, and the chance of a hit.
    """

    line: ReviewedEpisode
    fits: tuple[str, ...]
    chance_of_loss: float
    holdout: tuple[float, int, float]
    takeovers: Takeovers | None
    failed: dict[str, str]
    stuck: set[str]


def result_name(score: float) -> str:
    """`win`, `draw` or `loss`."""
    return {1.0: "win", 0.5: "draw", 0.0: "loss"}[score]


def study_episode(candidates: Candidates, task: tuple[Recording, int]) -> Evidence:
    """Study a recording from that seat. The suspects are tried on the opponent alone."""
    recording, seat = task
    match, listing = recording.match, recording.listings[1 - seat]
    lineup = line_up(candidates.suspects, match, 1 - seat) if candidates.suspects else None
    both = profiles(recording, candidates, [lineup, None] if seat else [None, lineup])
    (ours, _), (theirs, foreseen) = both[seat], both[1 - seat]
    outcome = outcomes([match], seat)[0]
    score, margin = float(outcome["score"]), int(outcome["margin"])
    fits, same_move = _fits(theirs)
    line = ReviewedEpisode(
        file=recording.origin,
        seat=seat,
        opponent=theirs.name,
        opponent_submission=listing.submission,
        opponent_rating=listing.rating,
        rounds=match.rounds,
        result=result_name(score),
        score=score,
        margin=margin,
        deviations=round(luck.deviations(margin, match.rounds, match.rules), 2),
        beyond_luck=False,
        forfeit=bool(outcome["forfeit"]),
        opponent_forfeit=bool(outcome["gifted"]),
        resembles=fits[0] if fits else None,
        same_move=same_move,
        is_suspect=bool(theirs.suspect),
        best_row=_best_row(theirs),
        predictable_by=_best_row(ours),
    )
    own = ours.predictability
    holdout = (own.holdout_rate or 0) * own.holdout_rounds, own.holdout_rounds, own.chance
    rows = None
    if match.rounds and foreseen.names and not match.forfeits:
        # Suspects are here because they fitted, so only a fit that luck cannot give is counted.
        is_long = match.rounds >= MIN_SURE_ROUNDS
        unsure = {each.name for each in theirs.suspects or () if not (each.played and is_long)}
        payoffs = -match.payoffs if seat else match.payoffs
        rows = takeovers(foreseen, payoffs, match.rules.threshold, unsure)
    chance = luck.chance_of_losing_by(-margin, match.rounds, match.rules)
    failed, stuck = (lineup.failed, lineup.stuck) if lineup else ({}, set())
    return Evidence(line, fits, chance, holdout, rows, failed, stuck)


def _fits(player: Profile) -> tuple[tuple[str, ...], float | None]:
    if played := [each for each in player.suspects or () if each.played]:
        return tuple(each.name for each in played), round(played[0].hit_rate, 4)
    found = player.predictability
    if found.resembles:
        return (found.resembles.policy, *found.also_fit), round(found.resembles.hit_rate, 4)
    return (), None


def _best_row(player: Profile) -> str | None:
    found = player.predictability
    return found.predictors[0].row if found.significant else None
