"""How a result tells of forfeits, so that a broken opponent does not pass for a win."""

from collections import Counter
from collections.abc import Iterable, Sequence

from arena.measuring.stats.record import Record
from arena.running.match import Forfeit, Match
from arena.showing.display import Bar, Paragraph, Section, Table, note
from arena.showing.text import counted, listed

REASONS_SHOWN = 10
FOOTNOTE = "* Without the matches that the opponent forfeited."


def who_forfeited(matches: Sequence[Match], seats: Sequence[int] = (0, 1)) -> str:
    """The start of a sentence, `a and b forfeited 3 of the 20 matches`, or nothing."""
    names = Counter(m.players[f.seat] for m in matches for f in m.forfeits if f.seat in seats)
    count = sum(any(f.seat in seats for f in match.forfeits) for match in matches)
    if not count:
        return ""
    share = f"{count:,} of the {len(matches):,} matches"
    if count == len(matches):
        share = "every match" if count > 1 else "the match"
    return f"{listed([name for name, _ in names.most_common()])} forfeited {share}"


def gifts_warning(matches: Sequence[Match]) -> str:
    """A sentence on the opponents in seat 1 that forfeited, or nothing."""
    theirs = who_forfeited(matches, seats=[1])
    return theirs and f"{theirs}, and such wins say nothing of the player."


def reasons(matches: Sequence[Match]) -> list[Section]:
    """Who forfeited and how often, with the first reason."""
    counts: Counter[str] = Counter()
    first: dict[str, Forfeit] = {}
    for match in matches:
        counts.update({match.players[forfeit.seat]: 1 for forfeit in match.forfeits})
        for forfeit in match.forfeits:
            first.setdefault(match.players[forfeit.seat], forfeit)
    lines = [
        f"{name} forfeited {counted(count, 'match')}{', first' * (count > 1)} "
        f"at step {first[name].step}: {first[name].reason}"
        for name, count in counts.most_common(REASONS_SHOWN)
    ]
    if len(counts) > REASONS_SHOWN:
        lines.append(f"The JSON and the CSV name {len(counts) - REASONS_SHOWN} more.")
    return [Paragraph(lines)] if lines else []


def with_played_scores(table: Table, records: Iterable[Record]) -> list[Section]:
    """The table of those records. If opponents forfeited, each score has its fair one beside it."""
    records = list(records)
    bars = [Bar(r.score, *r.score_interval, bool(r.opponent_forfeits)) for r in records]
    if not any(record.opponent_forfeits for record in records):
        return [Table(table.header, table.rows, table.labels, bars)]
    after = table.header.index("score") + 1
    cells = ["score*", *(record.played_score() for record in records)]
    header, *rows = (
        [*row[:after], cell, *row[after:]]
        for row, cell in zip([table.header, *table.rows], cells, strict=True)
    )
    return [Table(header, rows, table.labels, bars), note(FOOTNOTE)]
