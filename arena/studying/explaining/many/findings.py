"""What a team's episodes show together: its opponents, their groups, and its own weakness."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TypeVar

from arena.measuring.stats.intervals import Interval
from arena.measuring.stats.record import Record, outcomes
from arena.studying.explaining import luck
from arena.studying.explaining.many.episode import Evidence

# The team is called predictable on either of two tests, so each is held to a low level.
OWN_SIGNIFICANCE = 0.005

Key = TypeVar("Key")


@dataclass(frozen=True)
class Rival:
    """The team's `record` against one opponent, which beat it by the margins in `lost_by`.

    `beyond_luck` says that it won, and by more than luck explains: in one episode, or over all.
    It played like the bot `resembles` in `same_move` of the rounds, and as much like `also_fit`.
    """

    name: str
    record: Record
    lost_by: tuple[int, ...]
    beyond_luck: bool
    resembles: str | None
    also_fit: tuple[str, ...]
    same_move: float | None
    rating: float | None


@dataclass(frozen=True)
class Lookalikes:
    """The episodes whose opponents resembled one bot, or none. They cannot tell it from `also_fit`.

    Those that the team forfeited are in no group, and `share` is of the rest. `points_lost` counts
    1 for a loss and a half for a draw. The `opponents` that took most come first.
    """

    resembles: str | None
    also_fit: tuple[str, ...]
    opponents: tuple[str, ...]
    episodes: int
    share: float
    points_lost: float
    same_move: float | None
    record: Record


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


def settled(evidence: Sequence[Evidence]) -> list[Evidence]:
    """The episodes, with what only the others can settle.

    Where several bots fit one, it takes the bot that fits most of that opponent's episodes.
    """
    votes = Counter((each.line.opponent, bot) for each in evidence for bot in each.fits)
    tests, result = _tests(evidence), []
    for each in evidence:
        counts = {bot: votes[each.line.opponent, bot] for bot in each.fits}
        bot = max(counts, key=counts.__getitem__, default=None)
        line = replace(each.line, beyond_luck=_is_beyond_luck([each], tests), resembles=bot)
        result.append(each._replace(line=line))
    return result


def rivals(evidence: Sequence[Evidence]) -> tuple[Rival, ...]:
    """Each opponent. Those that won come first: beyond luck, and then by their margins."""
    tests, found = _tests(evidence), []
    for name, own in _grouped(evidence, lambda each: each.line.opponent).items():
        played = [each for each in own if not each.line.forfeit]
        defeats = [each for each in played if each.line.is_defeat]
        is_real = any(each.line.beyond_luck for each in own) or _is_beyond_luck(played, tests)
        # A team may change its bot, and the one that won matters most.
        bot, alike = _usual_bot(defeats) or _usual_bot(own) or (None, [])
        ratings = [e.line.opponent_rating for e in own if e.line.opponent_rating is not None]
        lost_by = tuple(sorted((-each.line.margin for each in defeats), reverse=True))
        likeness = bot, _also_fit(bot, alike), _same_move(bot, alike)
        rating = round(fmean(ratings), 1) if ratings else None
        found.append(Rival(name, record(own), lost_by, is_real, *likeness, rating))

    def worst_first(rival: Rival) -> tuple[float, ...]:
        of = rival.record
        return not rival.beyond_luck, -sum(rival.lost_by), of.score, of.mean_margin

    return tuple(sorted(found, key=worst_first))


def lookalikes(evidence: Sequence[Evidence]) -> tuple[Lookalikes, ...]:
    """The episodes by the bot that the opponent resembled, those that cost most first."""
    played, found = [each for each in evidence if not each.line.forfeit], []
    for bot, own in _grouped(played, lambda each: each.line.resembles).items():
        teams = _grouped(own, lambda each: each.line.opponent)
        taken = {name: sum(1 - e.line.score for e in games) for name, games in teams.items()}
        names = tuple(sorted(sorted(taken), key=taken.__getitem__, reverse=True))
        figures = len(own), len(own) / len(played), sum(taken.values()), _same_move(bot, own)
        found.append(Lookalikes(bot, _also_fit(bot, own), names, *figures, record(own)))
    return tuple(sorted(found, key=lambda group: (-group.points_lost, -group.episodes)))


def own_play(evidence: Sequence[Evidence]) -> OwnPlay:
    """Whether more of the team's episodes, or more of its moves, were foreseen than luck gives."""
    read = [each.line for each in evidence if each.line.predictable_by]
    counts = len(read), sum(line.is_defeat for line in read)
    rows = Counter(line.predictable_by for line in read)
    row = max(rows, key=rows.__getitem__, default=None)
    often = luck.chance_of_hits(len(read), len(evidence), luck.SIGNIFICANCE) < OWN_SIGNIFICANCE
    if not (rounds := sum(each.holdout[1] for each in evidence)):
        return OwnPlay(often, *counts, row, None, None, None)
    hits = sum(each.holdout[0] for each in evidence)
    chance = sum(each.holdout[1] * each.holdout[2] for each in evidence) / rounds
    rate, is_high = hits / rounds, luck.chance_of_hits(hits, rounds, chance) < OWN_SIGNIFICANCE
    half = luck.Z_95 * math.sqrt(0.25 / rounds)
    interval = Interval(max(rate - half, 0), min(rate + half, 1))
    return OwnPlay(often or is_high, *counts, row, rate, interval, chance)


def record(evidence: Sequence[Evidence]) -> Record:
    """The team's results in those episodes."""
    return Record.of(outcomes([each.match for each in evidence])[:, None])


def _tests(evidence: Sequence[Evidence]) -> int:
    """The chances to be unlucky: each episode, and each opponent that was met more than once."""
    met = Counter(each.line.opponent for each in evidence)
    return len(evidence) + sum(count > 1 for count in met.values())


def _is_beyond_luck(evidence: Sequence[Evidence], tests: int) -> bool:
    """Whether one was lost, and random play seldom does as badly in any of so many tests."""
    deficit = -sum(each.line.margin for each in evidence)
    if deficit <= 0 or not any(each.line.is_defeat for each in evidence):
        return False
    rounds, rules = sum(each.line.rounds for each in evidence), evidence[0].match.rules
    return luck.chance_of_losing_by(deficit, rounds, rules) * tests < luck.SIGNIFICANCE


def _usual_bot(evidence: Sequence[Evidence]) -> tuple[str | None, list[Evidence]] | None:
    """The bot of at least half of these episodes, with those."""
    groups = _grouped(evidence, lambda each: each.line.resembles).items()
    return next(((bot, own) for bot, own in groups if bot and 2 * len(own) >= len(evidence)), None)


def _also_fit(bot: str | None, evidence: Sequence[Evidence]) -> tuple[str, ...]:
    counts = Counter(other for each in evidence for other in each.fits if other != bot)
    return tuple(other for other, count in counts.items() if count == len(evidence))


def _same_move(bot: str | None, evidence: Sequence[Evidence]) -> float | None:
    return fmean(each.line.same_move or 0 for each in evidence) if bot else None


def _grouped(all_: Iterable[Evidence], key: Callable[[Evidence], Key]) -> dict[Key, list[Evidence]]:
    groups: dict[Key, list[Evidence]] = {}
    for each in all_:
        groups.setdefault(key(each), []).append(each)
    return groups
