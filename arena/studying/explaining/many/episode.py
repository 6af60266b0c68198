"""One match of many, boiled down to a line of the table."""

from dataclasses import dataclass, field, fields
from typing import Any

from arena.measuring.course import seen_from
from arena.running.match import Match
from arena.showing.text import plain
from arena.studying.explaining import luck
from arena.studying.explaining.candidates import Study
from arena.studying.explaining.many.advice import Takeovers, takeovers
from arena.studying.explaining.profile import Profile, profiles
from arena.studying.explaining.suspects import MIN_SURE_ROUNDS, Lineup, line_up
from arena.studying.readers import Recording

RESULTS = {1.0: "win", 0.5: "draw", 0.0: "loss"}


@dataclass(slots=True)
class Episode:
    """One match from the team's side.

    `resembles` is the bot whose moves fit the opponent's, in `same_move` of the rounds, and
    `is_suspect` says that it is a suspect that fits well enough to be the opponent. `best_row`
    foresaw the opponent beyond luck, and `predictable_by` foresaw the team.

    The last three fields are in no table. `match` has the team in seat 0, and `fits` are the bots
    that it cannot tell from the opponent. `holdout` has the team's moves that were foreseen in the
    second half, that half's rounds, and the chance of a hit.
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
    forfeit_reason: str | None
    match: Match = field(repr=False)
    fits: list[str] = field(repr=False)
    holdout: tuple[float, int, float] = field(repr=False)

    @property
    def is_defeat(self) -> bool:
        """Whether the opponent won by its play, and not by the team's forfeit."""
        return self.result == "loss" and not self.forfeit

    def line(self) -> dict[str, Any]:
        """Its line of the table."""
        return {each.name: getattr(self, each.name) for each in fields(self) if each.repr}


def study_episode(study: Study, task: tuple[Recording, int]) -> tuple[Episode, Takeovers, Lineup]:
    """A recording from that seat, what each row would have gained, and the suspects that broke.

    The suspects are tried on the opponent alone.
    """
    recording, seat = task
    match, listing = seen_from(recording.match, seat), recording.listings[1 - seat]
    lineup = line_up(study.suspects, match, 1)
    (ours, _), (theirs, foreseen) = profiles(match, study.predictors, [None, lineup])
    (fits, same_move), own = theirs.fits, ours.predictability
    forfeits = {f.seat: f"step {f.step}: {plain(f.reason, 200)}" for f in match.forfeits}
    episode = Episode(
        file=recording.origin,
        seat=seat,
        opponent=theirs.name,
        opponent_submission=listing.submission,
        opponent_rating=listing.rating,
        rounds=match.rounds,
        result=RESULTS[match.score],
        score=match.score,
        margin=match.margin,
        deviations=round(luck.deviations(match.margin, match.rounds, match.rules), 2),
        beyond_luck=False,
        forfeit=0 in forfeits,
        opponent_forfeit=1 in forfeits,
        resembles=None,
        same_move=same_move and round(same_move, 4),
        is_suspect=bool(theirs.suspect),
        best_row=_best_row(theirs),
        predictable_by=_best_row(ours),
        forfeit_reason=forfeits.get(0),
        match=match,
        fits=fits,
        holdout=((own.holdout_rate or 0) * own.holdout_rounds, own.holdout_rounds, own.chance),
    )
    # Suspects are here because they fitted, so only a fit that luck cannot give is counted.
    is_long = match.rounds >= MIN_SURE_ROUNDS
    unsure = {each.name for each in theirs.suspects or () if not (each.played and is_long)}
    failed = {name: trial for name, trial in lineup.items() if trial.failure}
    return episode, takeovers(foreseen, match, unsure), failed


def _best_row(player: Profile) -> str | None:
    found = player.predictability
    return found.predictors[0].row if found.significant else None
