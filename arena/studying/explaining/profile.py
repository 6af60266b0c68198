"""The findings about one player of a match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from arena.measuring.tabular import fields
from arena.players.player import PolicyPlayer
from arena.running.match import Match
from arena.showing.display import Paragraph, Section, Table, headline
from arena.showing.text import counted, listed
from arena.studying.explaining.leaders import Leadership
from arena.studying.explaining.luck import SIGNIFICANCE, chance_of_hits
from arena.studying.explaining.predictors import Forecasts, Predictability, follow, predictability
from arena.studying.explaining.suspects import NEAR_COPY, Lineup, SuspectFit, identify
from arena.studying.habits import Habit

SHOWN = 5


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

    def sections(self, seat: int) -> list[Section]:
        """Its name, predictors, habits and leaders."""
        found = self.predictability
        lines = [self._verdict(), *self._likeness(), *(f"Habit: {each}." for each in self.habits)]
        if self.missed:
            lines.append(f"Missed {counted(self.missed, 'move')}.")
        title = self.name if self.name == f"seat {seat}" else f"{self.name} (seat {seat})"
        sections: list[Section] = [headline(title), Paragraph(lines)]
        if found.predictors and not found.too_short:
            header = "predictor", "foresaw", "margin", f"p ({found.rows_tried} tried)"
            rows = [
                (p.row, f"{p.hit_rate:.1%}", f"{p.margin:+z.0f}", _odds(p.p_value))
                for p in found.predictors[:SHOWN]
            ]
            sections.append(Table(header, rows))
        return sections + (self.leaders.sections(SHOWN) if self.leaders else [])

    def _verdict(self) -> str:
        """Whether it could be foreseen, from all the evidence."""
        if not (found := self.predictability).predictors:
            return "No policy could be tried."
        best, tried = found.predictors[0], f"the best of {found.rows_tried} predictors"
        rates = f"foresaw {best.hit_rate:.1%} of the moves, where chance is {found.chance:.1%}"
        if best.significant:
            rate, rounds = found.holdout_rate or 0, found.holdout_rounds
            holdout = f"The first half's best predictor foresaw {rate:.1%} of the second half"
            evidence = f"{best.row} {rates}. {holdout}"
            if chance_of_hits(rate * rounds, rounds, found.chance) < SIGNIFICANCE:
                return f"Predictable: {evidence}."
            return f"Predictable only with hindsight: {evidence}, which is within luck."
        if self.habits:
            return f"Predictable by habit alone: {tried} {rates}."
        if found.too_short:
            return "Too few rounds to tell prediction from luck."
        return f"Not predictable beyond luck: {tried} {rates}."

    def _likeness(self) -> Iterator[str]:
        if self.suspects is not None and not self.suspect:
            yield "None of the suspects played this seat."
            yield from (f"The nearest, {s.name}, fits {s.hit_rate:.1%}." for s in self.suspects[:1])
        bots, same_move = self.fits
        if same_move:
            verb = "Plays like" if same_move >= NEAR_COPY else "Partly resembles"
            verb = "Played by the suspect" if self.suspect else verb
            ties = bots[1:] and f" This match cannot tell that from {listed(bots[1:], SHOWN)}."
            yield f"{verb} {bots[0]}: the same move in {same_move:.1%} of rounds.{ties or ''}"
        elif self.predictability.significant:
            yield "Its own moves resemble those of no policy that was tried."


def profiles(
    match: Match, predictors: list[PolicyPlayer], lineups: Sequence[Lineup | None] = (None, None)
) -> list[tuple[Profile, Forecasts]]:
    """Each seat's profile, and the forecasts behind it. Suspects that fit are predictors too."""
    able = [each for each in predictors if each.supports(match.rules.signs)]
    plays = [{each.name: follow(each.policy, match, seat) for each in able} for seat in (0, 1)]
    results = []
    for seat, lineup in enumerate(lineups):
        trials = lineup or {}
        suspects = identify(trials, match, seat)
        fitting = {s.name: own for s in suspects if (own := trials[s.name].plays) is not None}
        # First, so that a suspect wins a tie with the catalogue.
        foreseen = Forecasts(match, seat, fitting | plays[seat], plays[1 - seat])
        found = predictability(foreseen, dropped=len(trials) - len(fitting))
        profile = Profile(match.players[seat], found, None if lineup is None else suspects)
        results.append((profile, foreseen))
    return results


def _odds(p_value: float) -> str:
    """A p-value, as a table's cell."""
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"
