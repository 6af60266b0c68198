"""A team's opponents, each alone and by the bot that they resemble: who won, and was it luck."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from arena.measuring.stats.record import Record, outcomes
from arena.showing.text import counted, listed
from arena.studying.explaining import luck
from arena.studying.explaining.many.episode import Episode
from arena.studying.explaining.suspects import NEAR_COPY

# As many as fit a phone's first screen.
NAMED = 5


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


def settle(episodes: Sequence[Episode]) -> None:
    """Fill in each episode's `beyond_luck` and `resembles`, which depend on the others.

    Where several bots fit one, it takes the bot that fits most of that opponent's episodes.
    """
    tests = _tests(episodes)
    for own in _grouped(episodes, "opponent").values():
        votes = Counter(bot for each in own for bot in each.fits)
        for each in own:
            each.resembles = max(each.fits, key=votes.__getitem__, default=None)
            each.beyond_luck = _is_beyond_luck([each], tests)


def rivals(episodes: Sequence[Episode]) -> tuple[Rival, ...]:
    """Each opponent. Those that won come first: beyond luck, and then by their margins."""
    tests, found = _tests(episodes), []
    for name, own in _grouped(episodes, "opponent").items():
        played = [each for each in own if not each.forfeit]
        defeats = [each for each in played if each.is_defeat]
        is_real = any(each.beyond_luck for each in own) or _is_beyond_luck(played, tests)
        # A team may change its bot, and the one that won matters most.
        bot, alike = _usual_bot(defeats) or _usual_bot(own) or (None, [])
        ratings = [e.opponent_rating for e in own if e.opponent_rating is not None]
        lost_by = tuple(sorted((-each.margin for each in defeats), reverse=True))
        rating = round(fmean(ratings), 1) if ratings else None
        found.append(Rival(name, record(own), lost_by, is_real, bot, *_fit(bot, alike), rating))

    def worst_first(rival: Rival) -> tuple[float, ...]:
        of = rival.record
        return not rival.beyond_luck, -sum(rival.lost_by), of.score, of.mean_margin

    return tuple(sorted(found, key=worst_first))


def lookalikes(episodes: Sequence[Episode]) -> tuple[Lookalikes, ...]:
    """The episodes by the bot that the opponent resembled, those that cost most first."""
    played, found = [each for each in episodes if not each.forfeit], []
    for bot, own in _grouped(played, "resembles").items():
        teams = _grouped(own, "opponent")
        taken = {name: sum(1 - e.score for e in games) for name, games in teams.items()}
        names = tuple(sorted(sorted(taken), key=taken.__getitem__, reverse=True))
        also_fit, same_move = _fit(bot, own)
        figures = len(own), len(own) / len(played), sum(taken.values())
        found.append(Lookalikes(bot, also_fit, names, *figures, same_move, record(own)))
    return tuple(sorted(found, key=lambda group: (-group.points_lost, -group.episodes)))


def record(episodes: Sequence[Episode]) -> Record:
    """The team's results in those episodes."""
    return Record.of(outcomes([each.match for each in episodes])[:, None])


def winners(rivals: Sequence[Rival], groups: Sequence[Lookalikes]) -> str:
    """The teams that won by their play, whether that was luck, and what they resemble."""
    if not (won := [rival for rival in rivals if rival.lost_by]):
        return ""
    named, real = won[:NAMED], [rival.name for rival in won if rival.beyond_luck]
    others = [counted(len(won) - NAMED, "other team")] * (len(won) > NAMED)
    teams = listed([*(f"{r.name} ({_margins(r.lost_by)})" for r in named), *others], most=NAMED + 1)
    luck = "Each of those alone could be luck." if won[1:] else "That could be luck."
    if len(real) == len(won):
        luck = "That is beyond luck."
    elif real:
        luck = f"Against {listed(real, most=NAMED)} that is beyond luck; any other could be luck."
    kind = _share(groups) if others else ""
    return f"You lost to {teams}. {luck} {_likeness(named)} {kind}".rstrip()


def bots(found: Rival | Lookalikes) -> str:
    """The bot that they resemble, and those that fit as well."""
    if len(found.also_fit) > 1:
        return f"{found.resembles} or any of {len(found.also_fit)} others that fit equally"
    return " or ".join([found.resembles or "no known bot", *found.also_fit])


def _tests(episodes: Sequence[Episode]) -> int:
    """The chances to be unlucky: each episode, and each opponent that was met more than once."""
    met = Counter(each.opponent for each in episodes)
    return len(episodes) + sum(count > 1 for count in met.values())


def _is_beyond_luck(episodes: Sequence[Episode], tests: int) -> bool:
    """Whether one was lost, and random play seldom does as badly in any of so many tests."""
    deficit = -sum(each.margin for each in episodes)
    if deficit <= 0 or not any(each.is_defeat for each in episodes):
        return False
    rounds, rules = sum(each.rounds for each in episodes), episodes[0].match.rules
    return luck.chance_of_losing_by(deficit, rounds, rules) * tests < luck.SIGNIFICANCE


def _usual_bot(episodes: Sequence[Episode]) -> tuple[str | None, list[Episode]] | None:
    """The bot of at least half of these episodes, with those."""
    groups = _grouped(episodes, "resembles").items()
    return next(((bot, own) for bot, own in groups if bot and 2 * len(own) >= len(episodes)), None)


def _fit(bot: str | None, episodes: Sequence[Episode]) -> tuple[tuple[str, ...], float | None]:
    """The other bots that fit all of these episodes, and how often this one made the same move."""
    counts = Counter(other for each in episodes for other in each.fits if other != bot)
    others = tuple(other for other, count in counts.items() if count == len(episodes))
    return others, fmean(each.same_move or 0 for each in episodes) if bot else None


def _grouped(episodes: Iterable[Episode], field: str) -> dict[Any, list[Episode]]:
    groups: dict[Any, list[Episode]] = {}
    for each in episodes:
        groups.setdefault(getattr(each, field), []).append(each)
    return groups


def _margins(lost_by: Sequence[int]) -> str:
    if len(lost_by) > 2:
        return f"{len(lost_by):,} times, by up to {lost_by[0]:,}"
    return "by " + " and ".join(f"{margin:,}" for margin in lost_by)


def _likeness(rivals: Sequence[Rival]) -> str:
    teams: dict[tuple[str, str], list[str]] = {}
    for rival in sorted(rivals, key=lambda rival: not rival.resembles):
        teams.setdefault((_verb(rival), bots(rival)), []).append(rival.name)
    return " ".join(
        f"{listed(names, most=NAMED)} {verb.format('s' * (len(names) == 1))} {what}."
        for (verb, what), names in teams.items()
    )


def _share(groups: Sequence[Lookalikes]) -> str:
    """Among many winners, the kind that won most, if it wins more often than it loses."""
    lost = sum(group.record.losses for group in groups)
    known = [g for g in groups if g.resembles and g.record.losses > max(g.record.wins, NAMED)]
    if not (worst := max(known, key=lambda group: group.record.losses, default=None)):
        return ""
    return (
        f"Opponents that {_verb(worst).format('')} {bots(worst)} account for "
        f"{worst.record.losses:,} of these {lost:,} losses."
    )


def _verb(found: Rival | Lookalikes) -> str:
    if not found.resembles:
        return "resemble{}"
    return "play{} like" if (found.same_move or 0) >= NEAR_COPY else "partly resemble{}"
