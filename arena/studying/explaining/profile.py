"""The findings about one player of a match."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from arena.measuring.tabular import fields
from arena.running.match import Match
from arena.studying.explaining.forecasts import Forecasts, follow_all, forecasts
from arena.studying.explaining.leaders import Leadership
from arena.studying.explaining.predictors import Predictability, predictability
from arena.studying.explaining.suspects import Lineup, SuspectFit, identify
from arena.studying.habits import Habit
from policies.policy import Policy


@dataclass(frozen=True)
class Profile:
    """What the match shows of one player.

    `suspects` are the user's bots that fit it, the best first, or None if none was tried.
    `leaders` needs the policy that played the seat.
    """

    name: str
    predictability: Predictability
    suspects: tuple[SuspectFit, ...] | None
    missed: int = 0
    habits: tuple[Habit, ...] = ()
    leaders: Leadership | None = None

    @property
    def suspect(self) -> str | None:
        """The name of the suspect that played this seat, if one did."""
        return next((each.name for each in self.suspects or () if each.played), None)

    @property
    def fits(self) -> tuple[list[str], float | None]:
        """The bots that the match cannot tell from this player, and the best one's hit rate."""
        if played := [each for each in self.suspects or () if each.played]:
            return [each.name for each in played], played[0].hit_rate
        like = self.predictability.resembles
        return ([like.policy, *self.predictability.also_fit], like.hit_rate) if like else ([], None)

    def figures(self) -> dict[str, Any]:
        """What the JSON holds of it."""
        found = self.predictability
        return {
            "name": self.name,
            "missed": self.missed,
            "resembles": found.resembles and found.resembles.policy,
            "also_fit": found.also_fit,
            "suspect": self.suspect,
            "suspects": self.suspects or (),
            "chance": found.chance,
            "rows_tried": found.rows_tried,
            "holdout_rate": found.holdout_rate,
            "predictors": [
                {"row": p.row, **fields(p), "significant": p.significant} for p in found.predictors
            ],
            "habits": self.habits,
            "leaders": self.leaders and self.leaders.figures(),
        }


def profiles(
    match: Match, predictors: Mapping[str, Policy], lineups: Sequence[Lineup | None] = (None, None)
) -> list[tuple[Profile, Forecasts]]:
    """Each seat's profile, and the forecasts behind it. Suspects that fit are predictors too."""
    plays = [follow_all(predictors, match, seat) for seat in (0, 1)]
    results = []
    for seat, lineup in enumerate(lineups):
        trials = lineup or {}
        suspects = identify(trials, match, seat)
        fitting = {s.name: own for s in suspects if (own := trials[s.name].plays) is not None}
        # First, so that a suspect wins a tie with the catalogue.
        foreseen = forecasts(match, seat, fitting | plays[seat], plays[1 - seat])
        found = predictability(foreseen, dropped=len(trials) - len(fitting))
        profile = Profile(match.players[seat], found, None if lineup is None else suspects)
        results.append((profile, foreseen))
    return results
