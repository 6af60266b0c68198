"""A review in words and tables, which the terminal, the notebook and the page all show."""

from collections.abc import Sequence

from arena.measuring.stats.record import Record
from arena.showing.display import Paragraph, Section, Table, headline, note
from arena.showing.text import counted
from arena.studying.explaining.many.advice import Advice
from arena.studying.explaining.many.episode import ReviewedEpisode
from arena.studying.explaining.many.findings import Lookalikes, OwnPlay, Rival
from arena.studying.explaining.story import listed
from arena.studying.explaining.suspects import NEAR_COPY
from arena.studying.readers import Skipped

NO_BOT = "no known bot"


def outcome(team: str, record: Record) -> str:
    """The record in one sentence."""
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


def cause(
    episodes: Sequence[ReviewedEpisode], rivals: Sequence[Rival], groups: Sequence[Lookalikes]
) -> str:
    """Which losses were more than luck, and which known bot cost most."""
    lost = sum(line.result == "loss" for line in episodes)
    real = sum(line.beyond_luck for line in episodes)
    if real:
        text = f"{real:,} of {counted(lost, 'loss')} {'is' if real == 1 else 'are'} beyond luck"
    elif beaten_by := [rival.name for rival in rivals if rival.beyond_luck]:
        text = f"No single loss is beyond luck, but the margins against {listed(beaten_by)} are"
    else:
        text = "No loss is beyond luck" if lost else "No episode was lost"
    if forfeits := sum(line.forfeit for line in episodes):
        text += f"; {counted(forfeits, 'loss')} came by forfeit"
    if group := next((g for g in groups if g.resembles and g.points_lost and _is_real(g)), None):
        verb = "play like" if _is_close(group) else "partly resemble"
        total = sum(each.points_lost for each in groups)
        text += (
            f"; opponents that {verb} {group.resembles} are {group.share:.0%} of the field and "
            f"took {group.points_lost:g} of the {total:g} points lost"
        )
    return f"{text}."


def remedy(rows: Sequence[Advice], own: OwnPlay) -> str:
    """The best row to add, and whether the team itself could be read."""
    read = f"Your own play was {'predictable' if own.predictable else 'not predictable'}"
    if not rows:
        return f"{read}, and no row would have gained beyond luck."
    return (
        f"{read}, and the best row to add is {rows[0].row}, which would have gained "
        f"{rows[0].margin_gain:+,.0f} an episode."
    )


def advice(rows: Sequence[Advice], episodes: int) -> list[Section]:
    """The rows to add."""
    title = headline("What to add")
    if not rows:
        text = "Nothing: no row that was chosen on half of the episodes held up on the other half."
        return [title, Paragraph([text if episodes > 1 else "One episode is too few to say."])]
    cells = [
        (r.row, f"{r.margin_gain:+.1f}", r.margin_interval.text("+.0f"), f"{r.score_gain:+z.2f}")
        for r in rows
    ]
    return [
        title,
        Table(("row", "margin gained", "95% interval", "score gained"), cells),
        note(
            f"Mean gains of each row alone, on the {counted(rows[0].episodes, 'episode')} that had "
            "no part in choosing it, the best score first. An interval allows for luck against "
            "these opponents, not for meeting others. Counter(x) takes the opponent to be running "
            "x, and +1 shifts a row's move. Recorded opponents cannot react, so try a change with "
            "rps compare."
        ),
    ]


def groups(found: Sequence[Lookalikes], limit: int) -> list[Section]:
    """The field, by the bot that each opponent resembled."""
    cells = [
        (
            group.resembles or NO_BOT,
            "" if group.same_move is None else f"{group.same_move:.0%}",
            f"{group.share:.0%}",
            _tally(group.record),
            f"{group.points_lost:g}",
        )
        for group in found
    ]
    header = "resembles", "same move", "of the field", "won-drawn-lost", "points lost"
    text = "The field is your episodes. A loss costs a point, and a draw half a point."
    return [headline("Whom the opponents resemble"), *_cut(Table(header, cells), limit), note(text)]


def own_play(own: OwnPlay, record: Record) -> list[Section]:
    """Whether the team could be foreseen."""
    times = f"{own.episodes:,} of {counted(record.matches, 'episode')}"
    if not own.predictable:
        lines = ["Not predictable beyond luck."]
    elif own.row:
        lost = f" That includes {own.losses:,} of {counted(record.losses, 'loss')}."
        lines = [f"Predictable in {times}, most often by {own.row}.{lost * bool(record.losses)}"]
    else:
        lines = ["Predictable over all episodes together, though no single one shows it."]
    if own.holdout_interval:
        lines.append(
            f"Each first half's best predictor foresaw {own.holdout_rate:.1%} of your moves in the "
            f"second half ({own.holdout_interval.text('.1%')}), where chance is {own.chance:.1%}."
        )
    caveat = "Whoever beats a predictable opponent is predictable too, so look at the losses."
    is_winning = own.predictable and own.episodes > own.losses and record.wins
    return [headline("Your own play"), Paragraph(lines), *([note(caveat)] if is_winning else [])]


def losses(episodes: Sequence[ReviewedEpisode], limit: int) -> list[Section]:
    """The losses that luck does not explain, the worst first."""
    lost = [line for line in episodes if line.beyond_luck or line.forfeit]
    if not lost:
        return []
    cells = [
        (line.file, line.opponent, "forfeit" if line.forfeit else f"{line.margin:+}")
        for line in sorted(lost, key=lambda line: (not line.forfeit, line.deviations))
    ]
    return [
        headline("Losses beyond luck"),
        *_cut(Table(("episode", "opponent", "margin"), cells, labels=2), limit),
        note(
            f"Random play has a loss this bad in under 5% of sets of "
            f"{counted(len(episodes), 'episode')}. To study one, give its file to rps explain."
        ),
    ]


def opponents(record: Record, rivals: Sequence[Rival], limit: int) -> list[Section]:
    """The record overall and against each opponent."""

    def cells(name: str, of: Record, mark: bool = False) -> tuple[str, ...]:
        score, interval = f"{of.score:.2f}", of.score_interval.text(".2f")
        return name, _tally(of), score, interval, f"{of.mean_margin:+z.0f}{'*' * mark}"

    rows = [cells("all", record), *(cells(r.name, r.record, r.beyond_luck) for r in rivals)]
    header = "opponent", "won-drawn-lost", "score", "95% interval", "margin"
    text = "A score counts 1 for a win and a half for a draw. The margin is a mean."
    if any(rival.beyond_luck for rival in rivals):
        text += " * marks an opponent that beats you beyond luck."
    return [headline("By opponent"), *_cut(Table(header, rows), limit + 1), note(text)]


def skipped(found: Sequence[Skipped], limit: int) -> list[Section]:
    """What was left out, and why."""
    if not found:
        return []
    lines = [f"{file}: {reason}" for file, reason in found[:limit]]
    return [headline(f"Skipped: {len(found):,}"), Paragraph(lines), *_more(len(found) - limit)]


def _is_close(group: Lookalikes) -> bool:
    return (group.same_move or 0) >= NEAR_COPY


def _is_real(group: Lookalikes) -> bool:
    """Whether the group is too close or too large for luck, which gives a few faint lookalikes."""
    return _is_close(group) or (group.episodes > 1 and group.share > 0.05)


def _tally(record: Record) -> str:
    return f"{record.wins}-{record.draws}-{record.losses}"


def _cut(table: Table, limit: int) -> list[Section]:
    return [Table(table.header, table.rows[:limit], table.labels), *_more(len(table.rows) - limit)]


def _more(count: int) -> list[Section]:
    return [note(f"And {count:,} more, which --json lists.")] if count > 0 else []
