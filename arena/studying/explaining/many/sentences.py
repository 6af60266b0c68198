"""The sentences that a review opens with: the record, who caused the losses, and what to add."""

from collections.abc import Sequence

from arena.measuring.stats.record import Record
from arena.showing.text import counted, listed
from arena.studying.explaining.many.advice import Advice
from arena.studying.explaining.many.episode import ReviewedEpisode
from arena.studying.explaining.many.findings import Lookalikes, OwnPlay, Rival
from arena.studying.explaining.suspects import NEAR_COPY

# As many as fit a phone's first screen.
NAMED = 5


def outcome(team: str, record: Record) -> str:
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


def forfeits(episodes: Sequence[ReviewedEpisode]) -> str:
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


def remedy(rows: Sequence[Advice], own: OwnPlay) -> str:
    """Whether the team itself could be read, and what the best row would have changed."""
    read = f"Your own play was {'' if own.predictable else 'not '}predictable beyond luck."
    if not rows:
        return f"{read} No row was shown to gain."
    best = rows[0]
    checked = f"in the {counted(best.episodes, 'episode')} that checked it"
    margin = f"the mean margin by {best.margin_gain:,.0f}"
    if best.score_gain > 0:
        return (
            f"{read} The best row to add is {best.row}: {checked}, it would have improved "
            f"{counted(best.results_improved, 'result')}, and {margin}."
        )
    effect = "gained no score" if best.results_improved else "changed no result"
    if best.score_gain < 0:
        effect = "lowered the score"
    return f"{read} The best row, {best.row}, would have {effect} {checked}, only raised {margin}."


def bots(found: Rival | Lookalikes) -> str:
    """The bot that they resemble, and those that fit as well."""
    if len(found.also_fit) > 1:
        return f"{found.resembles} or any of {len(found.also_fit)} others that fit equally"
    return " or ".join([found.resembles or "no known bot", *found.also_fit])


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
