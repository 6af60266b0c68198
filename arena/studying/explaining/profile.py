"""The findings about one player of a match."""

from dataclasses import asdict, dataclass
from typing import Any

from arena.studying.explaining.leaders import Leadership
from arena.studying.explaining.predictors import Predictability, Predictor
from arena.studying.explaining.suspects import SuspectFit
from arena.studying.habits import Habit


@dataclass(frozen=True)
class Profile:
    """What the match shows of one player.

    `leaders` needs the policy that played the seat. `suspects` are the user's bots that fit
    it, the best first, or None if none was tried.
    """

    name: str
    missed: int
    predictability: Predictability
    habits: tuple[Habit, ...]
    leaders: Leadership | None
    suspects: tuple[SuspectFit, ...] | None = None

    @property
    def suspect(self) -> str | None:
        """The name of the suspect that played this seat, if one did."""
        return next((each.name for each in self.suspects or () if each.played), None)

    def to_dict(self) -> dict[str, Any]:
        """The profile as plain data."""
        found = self.predictability
        return {
            "name": self.name,
            "missed": self.missed,
            "resembles": found.resembles.policy if found.resembles else None,
            "also_fit": list(found.also_fit),
            "suspect": self.suspect,
            "suspects": [asdict(each) for each in self.suspects or ()],
            "chance": found.chance,
            "rows_tried": found.rows_tried,
            "holdout_rate": found.holdout_rate,
            "predictors": [_predictor(predictor) for predictor in found.predictors],
            "habits": [asdict(habit) for habit in self.habits],
            "leaders": _leaders(self.leaders) if self.leaders else None,
        }


def _predictor(predictor: Predictor) -> dict[str, Any]:
    fields = asdict(predictor) | {"same_as": list(predictor.same_as)}
    return {"row": predictor.row, **fields, "significant": predictor.significant}


def _leaders(leaders: Leadership) -> dict[str, Any]:
    return {
        "policy": leaders.policy,
        "exact": leaders.exact,
        "agreed": leaders.agreed,
        "rows": [lead._asdict() for lead in leaders.totals("row")],
        "selectors": [lead._asdict() for lead in leaders.totals("selector")],
        "fallback": [
            {"reason": reason, "first": first, "last": last}
            for reason, first, last in leaders.spans("fallback")
        ],
    }
