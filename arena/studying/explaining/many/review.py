"""The findings about many matches of one team, as data."""

import os
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from arena.measuring.spreadsheet import write_csv
from arena.measuring.stats.record import Record
from arena.showing.display import Paragraph, Section, Shown, conclusion
from arena.studying.explaining.many import words
from arena.studying.explaining.many.advice import Advice
from arena.studying.explaining.many.episode import ReviewedEpisode
from arena.studying.explaining.many.findings import Lookalikes, OwnPlay, Rival
from arena.studying.readers import Skipped

if TYPE_CHECKING:
    import pandas as pd

LINES_IN_TERMINAL, LINES_ON_PAGE = 12, 500


@dataclass(frozen=True, repr=False)
class Review(Shown):
    """Many matches of one team, as `explain` gives them. Print it, or let a notebook display it.

    Args:
        team: The name of the team whose side is taken.
        episodes: A line for each match. `to_frame()` gives them as a DataFrame.
        record: The wins, draws and losses, with 95% intervals.
        opponents: The record against each opponent, the worst first.
        groups: The episodes by the bot that the opponent resembled, the costliest first.
        advice: The rows to add, the best first. It is empty unless a row was confirmed.
        own_play: Whether the team's own moves could be foreseen.
        skipped: The files and suspects that were left out, with the reasons.
        notes: What had to be assumed.
    """

    team: str
    episodes: tuple[ReviewedEpisode, ...]
    record: Record
    opponents: tuple[Rival, ...]
    groups: tuple[Lookalikes, ...]
    advice: tuple[Advice, ...]
    own_play: OwnPlay
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...]

    @property
    def conclusion(self) -> list[str]:
        """The record, who takes the points, and what to add."""
        return [
            words.outcome(self.team, self.record),
            words.cause(self.episodes, self.opponents, self.groups),
            words.remedy(self.advice, self.own_play),
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `rps explain FOLDER --json` prints."""
        return {
            "conclusion": " ".join(self.conclusion),
            "team": self.team,
            "record": self.record.to_dict(),
            "opponents": list(map(_plain_data, self.opponents)),
            "groups": list(map(_plain_data, self.groups)),
            "advice": list(map(_plain_data, self.advice)),
            "own_play": _plain_data(self.own_play),
            "episodes": list(map(asdict, self.episodes)),
            "skipped": [each._asdict() for each in self.skipped],
            "notes": list(self.notes),
        }

    def to_frame(self) -> "pd.DataFrame":
        """A row for each episode, from the team's side."""
        import pandas as pd

        table = pd.DataFrame(map(asdict, self.episodes))
        return table.astype({"opponent_submission": "Int64"})

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write `to_frame()` to `path`. Text that a spreadsheet would compute gets a `'`."""
        write_csv(self.to_frame(), path)

    def sections(self) -> list[Section]:
        """The conclusion, then the findings, with the worst lines of each table."""
        return self._sections(LINES_IN_TERMINAL)

    def page_sections(self) -> list[Section]:
        """The same with longer tables."""
        return self._sections(LINES_ON_PAGE)

    def _sections(self, limit: int) -> list[Section]:
        return [
            *conclusion(*self.conclusion),
            *([Paragraph(self.notes)] if self.notes else []),
            *words.advice(self.advice, len(self.episodes)),
            *words.groups(self.groups, limit),
            *words.own_play(self.own_play, self.record),
            *words.losses(self.episodes, limit),
            *words.opponents(self.record, self.opponents, limit),
            *words.skipped(self.skipped, limit),
        ]


def _plain_data(finding: Rival | Lookalikes | Advice | OwnPlay) -> dict[str, Any]:
    fields = {k: list(v) if isinstance(v, tuple) else v for k, v in vars(finding).items()}
    if isinstance(finding, Rival | Lookalikes):
        del fields["record"]
        fields |= finding.record.to_dict()
    return fields
