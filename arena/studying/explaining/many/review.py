"""The findings about many matches of one team."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from arena.measuring.stats.record import Record
from arena.measuring.tabular import Tabular, fields
from arena.showing.display import Paragraph, Section, Table, conclusion, headline, note
from arena.showing.text import counted, listed
from arena.studying.explaining.candidates import Study
from arena.studying.explaining.many import opponents
from arena.studying.explaining.many.advice import Advice, advice_sections, advise, remedy
from arena.studying.explaining.many.episode import Episode, study_episode
from arena.studying.explaining.many.opponents import Lookalikes, Rival
from arena.studying.explaining.many.own_play import OwnPlay, forfeits, own_play, own_play_sections
from arena.studying.explaining.many.team import seat_team
from arena.studying.explaining.predictors import MAX_STUDIED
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
    episodes: tuple[Episode, ...]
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
        cause = forfeits(self.episodes), opponents.winners(self.opponents, self.groups)
        negation = "" if self.own_play.predictable else "not "
        return [
            _outcome(self.team, self.record),
            " ".join(filter(None, cause)) or "No episode was lost.",
            f"Your own play was {negation}predictable beyond luck. {remedy(self.advice)}",
        ]

    def sections(self) -> list[Section]:
        """The conclusion, then the findings behind it."""
        title, cause, what_to_add = self.conclusion
        skipped = Table(("what", "why"), self.skipped, labels=2, long=True)
        return [
            *conclusion(title, cause),
            Paragraph([what_to_add]),
            *([Paragraph(self.notes, "dim")] if self.notes else []),
            *_forfeits(self.episodes),
            *_losses(self.episodes),
            *advice_sections(self.advice, len(self.episodes)),
            *_groups(self.groups, self.record),
            *own_play_sections(self.own_play, self.record),
            *_opponents(self.record, self.opponents),
            *_part(f"Skipped: {len(self.skipped):,}", skipped),
        ]

    def to_frame(self) -> "pd.DataFrame":
        """A row for each episode, from the team's side."""
        return super().to_frame().astype({"opponent_submission": "Int64"})

    def _rows(self) -> list[dict[str, Any]]:
        return [episode.line() for episode in self.episodes]

    def _figures(self) -> dict[str, Any]:
        figures = {"conclusion": " ".join(self.conclusion), **fields(self)}
        for key in ("opponents", "groups"):
            figures[key] = [fields(each) | each.record.to_dict() for each in figures[key]]
        return figures | {"episodes": self._rows()}


def review(
    games: list[Recording], skipped: list[Skipped], team: str | None, study: Study
) -> Review:
    """The review of one team's matches."""
    team, seated, notes = seat_team(games, team, skipped)
    rounds = sum(game.match.rounds for game, _ in seated)
    studied, failures = [], dict[str, list[str]]()
    for episode, takeovers, broken in study.each(study_episode, seated, "episodes", rounds):
        studied.append((episode, takeovers))
        for name, trial in broken.items():
            failures.setdefault(name, []).append(trial.failure)
            # Waiting for a bot that hangs, in every episode, would cost more than all the rest.
            if trial.is_stuck:
                study.bench(name, f"{trial.failure}; it was then left out")
    failed = {name: f"in {counted(len(why), 'episode')} {why[0]}" for name, why in failures.items()}
    episodes = tuple(episode for episode, _ in studied)
    opponents.settle(episodes)
    # Dealt in this order, each kind of opponent, and the losses to it, are in both halves.
    studied.sort(key=lambda pair: (pair[0].resembles or "", pair[0].score, pair[0].opponent))
    return Review(
        team=team,
        episodes=episodes,
        record=opponents.record(episodes),
        opponents=opponents.rivals(episodes),
        groups=opponents.lookalikes(episodes),
        advice=advise([(episode.match, takeovers) for episode, takeovers in studied]),
        own_play=own_play(episodes),
        skipped=(*skipped, *study.left_out(failed)),
        notes=(*notes, *_notes([game for game, _ in seated])),
    )


def _notes(games: Sequence[Recording]) -> list[str]:
    """What the readers said, each thing once, however its numbers vary."""
    kinds: dict[str, list[tuple[str, str]]] = {}
    for game in games:
        for text in game.notes:
            kinds.setdefault(re.sub(r"\d+", "", text), []).append((game.origin, text))
    notes = []
    for told in sorted(kinds.values(), key=len, reverse=True)[:NOTES_SHOWN]:
        (origin, text), more = told[0], len(told) - 1
        notes.append(f"{origin}{f' (and {more:,} more like it)' if more else ''}: {text}")
    if any(game.match.rounds > MAX_STUDIED for game in games):
        notes.append(f"The predictors were tried on a match's first {MAX_STUDIED:,} rounds.")
    return notes


def _outcome(team: str, record: Record) -> str:
    """The record."""
    sentence = (
        f"{team} won {record.wins:,}, drew {record.draws:,} and lost {record.losses:,} of "
        f"{counted(record.matches, 'episode')}, a score of {record.score:.2f} "
        f"(95% interval {record.score_interval.text('.2f')})"
    )
    played = record.score_without_opponent_forfeits
    if not record.opponent_forfeits:
        return f"{sentence}."
    gifts = f"{record.opponent_forfeits:,} that an opponent forfeited"
    return f"{sentence}, " + (
        f"with {gifts}." if played is None else f"or {played:.2f} without {gifts}."
    )


def _forfeits(episodes: Sequence[Episode]) -> list[Section]:
    """The episodes in which the team's own bot failed."""
    rows = [
        (line.file, line.opponent, line.forfeit_reason, f"{line.margin:+}")
        for line in episodes
        if line.forfeit_reason
    ]
    header = "episode", "opponent", "your forfeit", "margin then"
    text = "A forfeit loses whatever the margin. rps check tries a submission by Kaggle's rules."
    return _part("Your forfeits", Table(header, rows, labels=3, long=True), text)


def _losses(episodes: Sequence[Episode]) -> list[Section]:
    """The episodes that an opponent won by its play, the worst first."""
    lost = sorted((line for line in episodes if line.is_defeat), key=lambda line: line.deviations)
    rows = [(e.opponent, e.file, f"{e.margin:+}{'*' * e.beyond_luck}") for e in lost]
    text = "To study one, give its file to rps explain, with --match if it holds many."
    if any(line.beyond_luck for line in lost):
        text += " * marks a loss that is beyond luck by itself, even among so many episodes."
    return _part("Who beat you", Table(("opponent", "episode", "margin"), rows, 2, long=True), text)


def _groups(found: Sequence[Lookalikes], record: Record) -> list[Section]:
    """The teams, by the bot that they resembled."""
    rows = [
        (
            opponents.bots(group),
            listed(group.opponents),
            "" if group.same_move is None else f"{group.same_move:.0%}",
            _tally(group.record),
            f"{group.points_lost:g}",
        )
        for group in found
    ]
    header = "resembles", "teams", "same move", "won-drawn-lost", "points lost"
    text = "A loss costs you a point, and a draw half a point."
    text += " Episodes that you forfeited are left out." * bool(record.forfeits)
    return _part("Whom the opponents resemble", Table(header, rows, labels=2, long=True), text)


def _opponents(record: Record, rivals: Sequence[Rival]) -> list[Section]:
    """The record overall and against each opponent."""

    def cells(name: str, of: Record, mark: bool = False) -> list[str]:
        own = [f"{of.forfeits:,}"] * bool(record.forfeits)
        score, interval = f"{of.score:.2f}", of.score_interval.text(".2f")
        return [name, _tally(of) + "*" * mark, *own, score, interval, f"{of.mean_margin:+z.0f}"]

    rows = [cells("all", record), *(cells(r.name, r.record, r.beyond_luck) for r in rivals)]
    own = ["your forfeits"] * bool(record.forfeits)
    header = "opponent", "won-drawn-lost", *own, "score", "95% interval", "margin"
    text = "A score counts 1 for a win and a half for a draw. The margin is a mean."
    if any(rival.beyond_luck for rival in rivals):
        text += " * marks an opponent that beat you beyond luck, in one episode or over all."
    return _part("By opponent", Table(header, rows, long=True), text)


def _part(title: str, table: Table, *notes: str) -> list[Section]:
    return [headline(title), table, *map(note, notes)] if table.rows else []


def _tally(record: Record) -> str:
    return f"{record.wins}-{record.draws}-{record.losses}"
