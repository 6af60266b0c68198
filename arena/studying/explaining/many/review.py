"""The findings about many matches of one team."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from arena.measuring.stats.record import Record
from arena.measuring.tabular import Tabular, fields
from arena.showing.display import Paragraph, Section, conclusion
from arena.showing.text import counted
from arena.studying.explaining.candidates import Study
from arena.studying.explaining.forecasts import MAX_STUDIED
from arena.studying.explaining.many import findings, sentences, tables
from arena.studying.explaining.many.advice import Advice, advise
from arena.studying.explaining.many.episode import ReviewedEpisode, study_episode
from arena.studying.explaining.many.findings import Lookalikes, OwnPlay, Rival
from arena.studying.explaining.many.team import seat_team
from arena.studying.readers import Recording, Skipped

if TYPE_CHECKING:
    import pandas as pd

NOTES_SHOWN = 5


@dataclass(frozen=True, repr=False)
class Review(Tabular):
    """Many matches of one team, as `explain` gives them. Print it, or let a notebook display it.

    Args:
        team: The name of the team whose side is taken.
        episodes: A line for each match. `to_frame()` gives them as a DataFrame.
        record: The wins, draws and losses, with 95% intervals.
        opponents: The record against each opponent, those that won first.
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
        """The record, what caused the losses, and what to add."""
        cause = sentences.forfeits(self.episodes), sentences.winners(self.opponents, self.groups)
        return [
            sentences.outcome(self.team, self.record),
            " ".join(filter(None, cause)) or "No episode was lost.",
            sentences.remedy(self.advice, self.own_play),
        ]

    def sections(self) -> list[Section]:
        """The conclusion, then the findings behind it."""
        title, cause, remedy = self.conclusion
        return [
            *conclusion(title, cause),
            Paragraph([remedy]),
            *([Paragraph(self.notes, "dim")] if self.notes else []),
            *tables.forfeits(self.episodes),
            *tables.losses(self.episodes),
            *tables.advice(self.advice, len(self.episodes)),
            *tables.groups(self.groups, self.record),
            *tables.own_play(self.own_play, self.record),
            *tables.opponents(self.record, self.opponents),
            *tables.skipped(self.skipped),
        ]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each episode, from the team's side."""
        return super().to_frame().astype({"opponent_submission": "Int64"})

    def _rows(self) -> list[dict[str, Any]]:
        return list(map(fields, self.episodes))

    def _figures(self) -> dict[str, Any]:
        def flat(finding: Rival | Lookalikes) -> dict[str, Any]:
            return fields(finding) | finding.record.to_dict()

        lists = {
            "opponents": list(map(flat, self.opponents)),
            "groups": list(map(flat, self.groups)),
        }
        return {"conclusion": " ".join(self.conclusion), **fields(self), **lists}


def review(
    games: list[Recording], skipped: list[Skipped], team: str | None, study: Study
) -> Review:
    """The review of one team's matches."""
    team, seated, notes = seat_team(games, team, skipped)
    rounds, evidence = sum(game.match.rounds for game, _ in seated), []
    for each in study.each(study_episode, seated, "episodes", rounds):
        evidence.append(each)
        # Waiting for a bot that hangs, in every episode, would cost more than all the rest.
        stuck = (name for name, trial in each.failed.items() if trial.is_stuck)
        study.benched |= {n: f"{each.failed[n].failure}; it was then left out" for n in stuck}
    failures = [(name, trial.failure) for each in evidence for name, trial in each.failed.items()]
    counts = Counter(name for name, _ in failures)
    failed = {name: f"in {counted(counts[name], 'episode')} {why}" for name, why in failures[::-1]}

    evidence = findings.settled(evidence)
    # Dealt in this order, each kind of opponent, and the losses to it, are in both halves.
    dealt = sorted(evidence, key=lambda e: (e.line.resembles or "", e.line.score, e.line.opponent))
    return Review(
        team=team,
        episodes=tuple(each.line for each in evidence),
        record=findings.record(evidence),
        opponents=findings.rivals(evidence),
        groups=findings.lookalikes(evidence),
        advice=advise([each.takeovers for each in dealt if each.takeovers]),
        own_play=findings.own_play(evidence),
        skipped=(*skipped, *study.left_out(failed)),
        notes=(*notes, *_notes([game for game, _ in seated])),
    )


def _notes(games: Sequence[Recording]) -> list[str]:
    """What the readers said, each thing once, however its numbers vary."""
    kinds: dict[str, list[tuple[str, str]]] = {}
    for game in games:
        for note in game.notes:
            kinds.setdefault(re.sub(r"\d+", "", note), []).append((game.origin, note))
    notes = []
    for told in sorted(kinds.values(), key=len, reverse=True)[:NOTES_SHOWN]:
        (origin, note), more = told[0], len(told) - 1
        notes.append(f"{origin}{f' (and {more:,} more like it)' if more else ''}: {note}")
    if any(game.match.rounds > MAX_STUDIED for game in games):
        notes.append(f"The predictors were tried on a match's first {MAX_STUDIED:,} rounds.")
    return notes
