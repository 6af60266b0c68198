"""The sections of a review, below its conclusion."""

from collections.abc import Sequence

from arena.measuring.stats.record import Record
from arena.showing.display import Paragraph, Section, Table, headline, note
from arena.showing.text import counted, listed
from arena.studying.explaining.many.advice import Advice
from arena.studying.explaining.many.episode import ReviewedEpisode
from arena.studying.explaining.many.findings import Lookalikes, OwnPlay, Rival
from arena.studying.explaining.many.sentences import bots
from arena.studying.readers import Skipped


def forfeits(episodes: Sequence[ReviewedEpisode]) -> list[Section]:
    """The episodes in which the team's own bot failed."""
    rows = [
        (line.file, line.opponent, line.forfeit_reason, f"{line.margin:+}")
        for line in episodes
        if line.forfeit_reason
    ]
    header = "episode", "opponent", "your forfeit", "margin then"
    text = "A forfeit loses whatever the margin. rps check tries a submission by Kaggle's rules."
    return _part("Your forfeits", Table(header, rows, labels=3, long=True), text)


def losses(episodes: Sequence[ReviewedEpisode]) -> list[Section]:
    """The episodes that an opponent won by its play, the worst first."""
    lost = sorted((line for line in episodes if line.is_defeat), key=lambda line: line.deviations)
    rows = [(e.opponent, e.file, f"{e.margin:+}{'*' * e.beyond_luck}") for e in lost]
    text = "To study one, give its file to rps explain, with --match if it holds many."
    if any(line.beyond_luck for line in lost):
        text += " * marks a loss that is beyond luck by itself, even among so many episodes."
    return _part("Who beat you", Table(("opponent", "episode", "margin"), rows, 2, long=True), text)


def advice(found: Sequence[Advice], episodes: int) -> list[Section]:
    """The rows to add, and how."""
    if not found:
        text = "Nothing: no row that was chosen on half of the episodes held up on the other half."
        return [headline("What to add"), Paragraph([text if episodes > 1 else "Too few episodes."])]
    rows = [
        (a.row, f"{a.results_improved:,}", f"{a.score_gain:+z.3f}", f"{a.margin_gain:+.1f}", spread)
        for a in found
        for spread in [a.margin_interval.text("+.0f")]
    ]
    header = "row", "results improved", "score gained", "margin gained", "95% interval"
    return [
        headline("What to add"),
        Table(header, rows),
        *_how_to_add(found[0]),
        note(
            f"The gains are of each row alone, in the {counted(found[0].episodes, 'episode')} that "
            "had no part in choosing it. An interval allows for luck against these opponents, not "
            "for meeting others. Counter(x) takes the opponent to be running x, and +1 shifts a "
            "row's move. Recorded opponents cannot react, so try a change with rps compare."
        ),
    ]


def groups(found: Sequence[Lookalikes], record: Record) -> list[Section]:
    """The teams, by the bot that they resembled."""
    rows = [
        (
            bots(group),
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


def own_play(own: OwnPlay, record: Record) -> list[Section]:
    """Whether the team could be foreseen."""
    times, beaten = counted(record.matches, "episode"), record.losses - record.forfeits
    if not own.predictable:
        lines = ["Not predictable beyond luck."]
    elif own.row:
        lines = [f"Predictable in {own.episodes:,} of {times}, most often by {own.row}."]
        lines[0] += f" That includes {own.losses:,} of the {beaten:,} lost by play." * bool(beaten)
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


def opponents(record: Record, rivals: Sequence[Rival]) -> list[Section]:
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


def skipped(found: Sequence[Skipped]) -> list[Section]:
    """What was left out, and why."""
    return _part(f"Skipped: {len(found):,}", Table(("what", "why"), found, labels=2, long=True))


def _how_to_add(best: Advice) -> list[Section]:
    if not best.code:
        words = "For a suspect, give its file to rps build --counter. Add any other policy's row"
        return [Paragraph([f"{words} to your ensemble's pool, or to champion(pool=[...])."])]
    lines = [
        "from arena import load_policy",
        "from meta import champion",
        "from policies import Counter, Incremented",
        f"mine = champion(pool=[{best.code}])",
    ]
    words = f"To add {best.row} to the champion, save this as my.py, and run the command in it."
    return [Paragraph([words]), Paragraph([*lines, "# rps build my.py:mine"], "code")]


def _part(title: str, table: Table, *notes: str) -> list[Section]:
    return [headline(title), table, *map(note, notes)] if table.rows else []


def _tally(record: Record) -> str:
    return f"{record.wins}-{record.draws}-{record.losses}"
