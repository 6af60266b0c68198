"""The findings about one match, as data."""

import base64
import io
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

from arena.display import Paragraph, Section, Shown, as_html, headline
from arena.explaining import story
from arena.explaining.habits import Habit
from arena.explaining.leaders import Leaders
from arena.explaining.phases import Phase, lead_taken
from arena.explaining.predictors import Predictability, Predictor
from arena.matches.match import Match


@dataclass(frozen=True)
class Profile:
    """What the match shows of one player. `leaders` needs the policy that played the seat."""

    name: str
    missed: int
    predictability: Predictability
    habits: tuple[Habit, ...]
    leaders: Leaders | None

    def to_dict(self) -> dict[str, Any]:
        """The profile as plain data."""
        found = self.predictability
        return {
            "name": self.name,
            "missed": self.missed,
            "resembles": found.resembles.policy if found.resembles else None,
            "also_fit": list(found.also_fit),
            "chance": found.chance,
            "rows_tried": found.rows_tried,
            "holdout_rate": found.holdout_rate,
            "predictors": [_predictor(predictor) for predictor in found.predictors],
            "habits": [asdict(habit) for habit in self.habits],
            "leaders": _leaders(self.leaders) if self.leaders else None,
        }


@dataclass(frozen=True, repr=False)
class Explanation(Shown):
    """One match explained. Print it, or let a notebook display it."""

    match: Match
    phases: tuple[Phase, ...]
    players: tuple[Profile, ...]
    notes: tuple[str, ...]

    @property
    def rounds(self) -> int:
        """The number of rounds completed."""
        return self.match.rounds

    @property
    def margin(self) -> int:
        """Seat 0's raw margin over those rounds."""
        return self.match.margin

    def to_dict(self) -> dict[str, Any]:
        """What `rps explain --json` prints."""
        return {
            "rounds": self.rounds,
            "margin": self.margin,
            "score": self.match.score,
            "signs": self.match.rules.signs,
            "forfeits": [asdict(forfeit) for forfeit in self.match.forfeits],
            "lead_taken": lead_taken(self.match.payoffs),
            "phases": [asdict(phase) for phase in self.phases],
            "players": [player.to_dict() for player in self.players],
            "notes": list(self.notes),
            "margins": self.match.payoffs.cumsum().tolist(),
        }

    def sections(self) -> list[Section]:
        """The findings, as a terminal shows them."""
        if not self.rounds:
            return self._summary()
        return [*self._summary(), story.chart(self.match), *self._findings()]

    def _repr_html_(self) -> str:
        from arena.plots import margin_curve

        if not self.rounds:
            return as_html(self._summary())
        picture = io.BytesIO()
        margin_curve(self).savefig(picture, format="png")
        source = "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
        image = f'<img src="{source}" alt="The margin over time" style="max-width: 100%">'
        return as_html(self._summary()) + image + as_html(self._findings())

    def _summary(self) -> list[Section]:
        notes = [Paragraph(self.notes)] if self.notes else []
        return [headline(story.outcome(self.match)), *notes]

    def _findings(self) -> list[Section]:
        profiles = (story.profile(player, seat) for seat, player in enumerate(self.players))
        return [*story.course(self.match, self.phases), *chain(*profiles)]


def _predictor(predictor: Predictor) -> dict[str, Any]:
    return {"row": predictor.row, **asdict(predictor), "significant": predictor.significant}


def _leaders(leaders: Leaders) -> dict[str, Any]:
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
