"""The findings about one match, as data."""

from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

from arena.running.match import Match
from arena.showing.display import Paragraph, Section, Shown, as_html, conclusion, note
from arena.studying.explaining import charts, luck, story
from arena.studying.explaining.conclusions import conclude
from arena.studying.explaining.phases import Phase, lead_taken
from arena.studying.explaining.profile import Profile
from arena.studying.readers import Skipped, skipped_lines


@dataclass(frozen=True, repr=False)
class Explanation(Shown):
    """One match explained, as `explain` gives it. Print it, or let a notebook display it.

    Args:
        match: The match.
        phases: Its stretches between turning points.
        players: What it shows of each seat: `predictability`, `habits`, `leaders`, `suspects`.
        notes: What the reader left out or had to assume.
        skipped: The suspects that could not be tried, with the reasons.
        seat: The seat whose side the conclusion takes. By default it is the loser's.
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
        return conclude(self.match, self.players, self.seat)

    def to_dict(self) -> dict[str, Any]:
        """What `rps explain --json` prints."""
        return {
            "conclusion": " ".join(self.conclusion),
            "rounds": self.rounds,
            "margin": self.margin,
            "score": self.match.score,
            "deviations": luck.deviations(self.margin, self.rounds, self.match.rules),
            "beyond_luck": luck.is_beyond_luck(self.match),
            "signs": self.match.rules.signs,
            "forfeits": [asdict(forfeit) for forfeit in self.match.forfeits],
            "lead_taken": lead_taken(self.match.payoffs),
            "phases": [asdict(phase) for phase in self.phases],
            "players": [player.to_dict() for player in self.players],
            "notes": list(self.notes),
            "skipped": [each._asdict() for each in self.skipped],
            "margins": self.match.payoffs.cumsum().tolist(),
        }

    def sections(self) -> list[Section]:
        """The conclusion, then the findings, as a terminal shows them."""
        if not self.rounds:
            return self._summary()
        return [*self._summary(), charts.as_ascii(self.match), *self._findings()]

    def _repr_html_(self) -> str:
        if not self.rounds:
            return as_html(self._summary())
        picture = charts.as_image(self.match, self.phases)
        return as_html(self._summary()) + picture + as_html(self._findings())

    def _summary(self) -> list[Section]:
        notes = [Paragraph(self.notes, "dim")] if self.notes else []
        return [*conclusion(*self.conclusion), *notes]

    def _findings(self) -> list[Section]:
        profiles = (story.profile(player, seat) for seat, player in enumerate(self.players))
        skipped = [Paragraph(skipped_lines(self.skipped), "dim")] if self.skipped else []
        course = story.course(self.match, self.phases)
        return [*course, *chain(*profiles), note(story.LEGEND), *skipped]
