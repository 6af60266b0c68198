"""The findings about one match."""

from dataclasses import dataclass, replace
from typing import Any

from arena.measuring.course import Phase, lead_taken, playback, seen_from
from arena.measuring.tabular import Figures
from arena.running.match import Match
from arena.showing.display import Paragraph, Section, conclusion, headline, note
from arena.studying.explaining import luck, story
from arena.studying.explaining.conclusions import conclude, loser
from arena.studying.explaining.leaders import LAYERS
from arena.studying.explaining.profile import Profile
from arena.studying.readers import Skipped, skipped_lines


@dataclass(frozen=True, repr=False)
class Explanation(Figures):
    """One match explained, as `explain` gives it. Print it, or let a notebook display it.

    Args:
        match: The match.
        phases: Its stretches between turning points.
        players: What it shows of each seat: `predictability`, `habits`, `leaders`, `suspects`.
        notes: What the reader left out or had to assume.
        skipped: The suspects that could not be tried, with the reasons.
        seat: The seat whose side the words and the chart take. By default it is the loser's.
    """

    match: Match
    phases: tuple[Phase, ...]
    players: tuple[Profile, ...]
    notes: tuple[str, ...]
    skipped: tuple[Skipped, ...] = ()
    seat: int | None = None

    @property
    def rounds(self) -> int:
        """The number of rounds completed."""
        return self.match.rounds

    @property
    def margin(self) -> int:
        """Seat 0's raw margin over those rounds."""
        return self.match.margin

    @property
    def conclusion(self) -> list[str]:
        """The result, whether it was luck, and what would have done better."""
        return conclude(seen_from(self.match, self._side), *self._ours_first)

    @property
    def _side(self) -> int:
        return loser(self.match) if self.seat is None else self.seat

    @property
    def _ours_first(self) -> tuple[Profile, Profile]:
        return self.players[self._side], self.players[1 - self._side]

    def _figures(self) -> dict[str, Any]:
        return {
            "conclusion": " ".join(self.conclusion),
            "rounds": self.rounds,
            "margin": self.margin,
            "score": self.match.score,
            "deviations": luck.deviations(self.margin, self.rounds, self.match.rules),
            "beyond_luck": luck.is_beyond_luck(self.match),
            "signs": self.match.rules.signs,
            "forfeits": self.match.forfeits,
            "lead_taken": lead_taken(self.match.payoffs),
            "phases": self.phases,
            "players": [player.figures() for player in self.players],
            "notes": self.notes,
            "skipped": self.skipped,
            "margins": self.match.payoffs.cumsum(),
        }

    def sections(self) -> list[Section]:
        """The conclusion, the course of the match, and each player's findings."""
        sections = conclusion(*self.conclusion) + [Paragraph(self.notes, "dim")] * bool(self.notes)
        if self.rounds:
            ours = seen_from(self.match, self._side)
            leads = [
                {layer: player.leaders.spans(layer) for layer in LAYERS} if player.leaders else {}
                for player in self._ours_first
            ]
            sections += [headline("Round by round"), replace(playback(ours), leads=leads)]
            sections += story.course(ours)
            sections += story.profile(self.players[0], 0) + story.profile(self.players[1], 1)
            sections.append(note(story.LEGEND))
        return sections + [Paragraph(skipped_lines(self.skipped), "dim")] * bool(self.skipped)
