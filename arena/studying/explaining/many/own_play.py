"""The team's own faults: its forfeits, and whether it could be foreseen."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from arena.measuring.stats.intervals import Interval
from arena.measuring.stats.record import Record
from arena.showing.display import Paragraph, Section, headline, note
from arena.showing.text import counted
from arena.studying.explaining import luck
from arena.studying.explaining.many.episode import Episode

# The team is called predictable on either of two tests, so each is held to a low level.
OWN_SIGNIFICANCE = 0.005


@dataclass(frozen=True)
class OwnPlay:
    """Whether the team could be foreseen.

    A predictor was beyond luck in `episodes`, of which `losses` were lost by play; `row` is the
    commonest. `holdout_rate` is how often each first half's best predictor foresaw the second half.
    """

    predictable: bool
    episodes: int
    losses: int
    row: str | None
    holdout_rate: float | None
    holdout_interval: Interval | None
    chance: float | None


def own_play(episodes: Sequence[Episode]) -> OwnPlay:
    """Whether more of the team's episodes, or more of its moves, were foreseen than luck gives."""
    read = [line for line in episodes if line.predictable_by]
    counts = len(read), sum(line.is_defeat for line in read)
    rows = Counter(line.predictable_by for line in read)
    row = max(rows, key=rows.__getitem__, default=None)
    often = luck.chance_of_hits(len(read), len(episodes), luck.SIGNIFICANCE) < OWN_SIGNIFICANCE
    if not (rounds := sum(each.holdout[1] for each in episodes)):
        return OwnPlay(often, *counts, row, None, None, None)
    hits = sum(each.holdout[0] for each in episodes)
    chance = sum(each.holdout[1] * each.holdout[2] for each in episodes) / rounds
    rate, is_high = hits / rounds, luck.chance_of_hits(hits, rounds, chance) < OWN_SIGNIFICANCE
    half = luck.Z_95 * math.sqrt(0.25 / rounds)
    interval = Interval(max(rate - half, 0), min(rate + half, 1))
    return OwnPlay(often or is_high, *counts, row, rate, interval, chance)


def own_play_sections(own: OwnPlay, record: Record) -> list[Section]:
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


def forfeits(episodes: Sequence[Episode]) -> str:
    """The losses that the team's own bot caused."""
    if not (failed := [line for line in episodes if line.forfeit]):
        return ""
    lost = sum(line.result == "loss" for line in episodes)
    share = f"{len(failed):,} of the {lost:,} losses"
    if len(failed) == lost:
        share = "the only loss" if lost == 1 else f"all {lost:,} losses"
    ahead = sum(line.margin > 0 for line in failed)
    when = f", {ahead:,} of them" * (len(failed) > 1) + " while ahead" if ahead else ""
    return (
        f"Your own bot caused {share} by forfeiting{when} "
        f"({'first ' * (len(failed) > 1)}in {failed[0].file}, at {failed[0].forfeit_reason})."
    )
