"""What a team's episodes show together: its opponents, their groups, and its own weakness."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist, fmean
from typing import TypeVar

from arena.measuring.stats.intervals import Interval
from arena.measuring.stats.record import Outcomes, Record
from arena.running.match import Match
from arena.studying.explaining import luck
from arena.studying.explaining.many.episode import Evidence, ReviewedEpisode

# The team is called predictable on either of two tests, so each is held to a low level.
OWN_SIGNIFICANCE = 0.005

Key = TypeVar("Key")


@dataclass(frozen=True)
class Rival:
    """The team's `record` against one opponent.

    `beyond_luck` says that its episodes together were lost by more than luck explains, allowing
    for the number of opponents. `resembles` is the bot that it most often played like.
    """

    name: str
    record: Record
    beyond_luck: bool
    resembles: str | None
    rating: float | None


@dataclass(frozen=True)
class Lookalikes:
    """The episodes whose opponents resembled one bot, or none.

    `share` is of all episodes. `points_lost` counts 1 for a loss and a half for a draw.
    """

    resembles: str | None
    opponents: tuple[str, ...]
    episodes: int
    share: float
    points_lost: float
    same_move: float | None
    record: Record


@dataclass(frozen=True)
class OwnPlay:
    """Whether the team could be foreseen.

    A predictor was beyond luck in `episodes`, of which `losses` were lost; `row` is the commonest.
    `holdout_rate` is how often each first half's best predictor foresaw the second half.
    """

    predictable: bool
    episodes: int
    losses: int
    row: str | None
    holdout_rate: float | None
    holdout_interval: Interval | None
    chance: float | None


def settled_lines(evidence: Sequence[Evidence]) -> list[ReviewedEpisode]:
    """Each episode's line, with what only the other episodes can settle.

    A loss is beyond luck if so many episodes of random play would seldom hold one as bad. Where
    several bots fit an episode, it takes the one that fits most of that opponent's episodes.
    """
    votes = Counter((each.line.opponent, bot) for each in evidence for bot in each.fits)
    lines = []
    for each in evidence:
        line = each.line
        is_played_loss = line.result == "loss" and not line.forfeit
        is_rare = each.chance_of_loss * len(evidence) < luck.SIGNIFICANCE
        counts = {bot: votes[line.opponent, bot] for bot in each.fits}
        bot = max(counts, key=counts.__getitem__, default=None)
        lines.append(replace(line, beyond_luck=is_played_loss and is_rare, resembles=bot))
    return lines


def rivals(
    lines: Sequence[ReviewedEpisode], table: Outcomes, matches: Sequence[Match]
) -> tuple[Rival, ...]:
    """A record against each opponent, those that took most points first."""
    grouped = _grouped(lines, lambda line: line.opponent)
    found = []
    for name, indices in grouped.items():
        own = [lines[index] for index in indices]
        deficit, rounds = -sum(line.margin for line in own), sum(line.rounds for line in own)
        rules = matches[indices[0]].rules
        chance = luck.chance_of_losing_by(deficit, rounds, rules) if deficit > 0 else 1
        ratings = [line.opponent_rating for line in own if line.opponent_rating is not None]
        found.append(
            Rival(
                name,
                Record.of(table[indices][:, None]),
                chance * len(grouped) < luck.SIGNIFICANCE,
                _commonest(line.resembles for line in own),
                round(fmean(ratings), 1) if ratings else None,
            )
        )

    def worst_first(rival: Rival) -> tuple[bool, int, float]:
        record = rival.record
        return not rival.beyond_luck, record.wins - record.losses, record.mean_margin

    return tuple(sorted(found, key=worst_first))


def lookalikes(lines: Sequence[ReviewedEpisode], table: Outcomes) -> tuple[Lookalikes, ...]:
    """The episodes by the bot that the opponent resembled, those that cost most first."""
    found = []
    for bot, indices in _grouped(lines, lambda line: line.resembles).items():
        own = [lines[index] for index in indices]
        found.append(
            Lookalikes(
                bot,
                tuple(sorted({line.opponent for line in own})),
                len(own),
                len(own) / len(lines),
                sum(1 - line.score for line in own),
                fmean(line.same_move or 0 for line in own) if bot else None,
                Record.of(table[indices][:, None]),
            )
        )
    return tuple(sorted(found, key=lambda group: (-group.points_lost, -group.episodes)))


def own_play(evidence: Sequence[Evidence]) -> OwnPlay:
    """Whether more of the team's episodes, or more of its moves, were foreseen than luck gives."""
    read = [each.line for each in evidence if each.line.predictable_by]
    counts = len(read), sum(line.result == "loss" for line in read)
    row = _commonest(line.predictable_by for line in read)
    often = luck.chance_of_hits(len(read), len(evidence), luck.SIGNIFICANCE) < OWN_SIGNIFICANCE
    if not (rounds := sum(each.holdout[1] for each in evidence)):
        return OwnPlay(often, *counts, row, None, None, None)
    hits = sum(each.holdout[0] for each in evidence)
    chance = sum(each.holdout[1] * each.holdout[2] for each in evidence) / rounds
    rate, is_high = hits / rounds, luck.chance_of_hits(hits, rounds, chance) < OWN_SIGNIFICANCE
    half = NormalDist().inv_cdf(0.975) * math.sqrt(0.25 / rounds)
    interval = Interval(max(rate - half, 0), min(rate + half, 1))
    return OwnPlay(often or is_high, *counts, row, rate, interval, chance)


def _grouped(
    lines: Sequence[ReviewedEpisode], key: Callable[[ReviewedEpisode], Key]
) -> dict[Key, list[int]]:
    groups: dict[Key, list[int]] = {}
    for index, line in enumerate(lines):
        groups.setdefault(key(line), []).append(index)
    return groups


def _commonest(names: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, names))
    return max(counts, key=counts.__getitem__, default=None)
