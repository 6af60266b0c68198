"""The two or three sentences that an explanation opens with."""

from collections.abc import Sequence

import numpy as np

from arena.running.match import Match
from arena.studying.explaining import luck, story
from arena.studying.explaining.predictors import LOOKALIKE_SHARE
from arena.studying.explaining.profile import Profile
from arena.studying.explaining.suspects import NEAR_COPY
from policies.rules import SIGN_NAMES


def conclude(match: Match, players: Sequence[Profile], seat: int | None = None) -> list[str]:
    """The result; whether it was luck; and what that seat, or the loser, could have played."""
    if not match.rounds:
        return [story.outcome(match)]
    side = int(match.margin > 0) if seat is None else seat
    lesson = _lesson(match, players[1 - side], 1 - side)
    if not lesson and seat is None:
        lesson = _lesson(match, players[side], side)
    found = players[1 - side].predictability
    if not lesson and found.predictors and not found.too_short:
        who = "either player" if seat is None else players[1 - side].name
        lesson = f"no policy that was tried foresaw {who} beyond luck"
    last = "; ".join(filter(None, [_culprits(players), lesson]))
    if last.startswith(("the ", "no ", "none ")):  # A name keeps its own case.
        last = last[0].upper() + last[1:]
    return list(
        filter(None, [story.outcome(match), _luck(match, players, side), last and f"{last}."])
    )


def _luck(match: Match, players: Sequence[Profile], side: int) -> str:
    if match.forfeits or not match.margin:
        return ""
    lead, loser = abs(match.margin), players[match.margin > 0]
    result = "gap of" if match.score == 0.5 else "loss by" if loser is players[side] else "win by"
    size = f"({luck.deviations(lead, match.rounds, match.rules):.1f} standard deviations)"
    if not luck.is_beyond_luck(match):
        return f"A {result} {lead:,} is within luck {size}."
    verdict = f"A {result} {lead:,} is beyond luck {size}"
    if not loser.predictability.significant:
        return f"{verdict}."
    best = loser.predictability.predictors[0]
    return f"{verdict}: {best.row} foresaw {best.hit_rate:.0%} of {loser.name}'s moves."


def _culprits(players: Sequence[Profile]) -> str:
    """Which suspects played, where some were given."""
    if players[0].suspects is None:
        return ""
    named = [f"the suspect {p.suspect} played as {p.name}" for p in players if p.suspect]
    return ", and ".join(named) or "none of the suspects played"


def _lesson(match: Match, player: Profile, seat: int) -> str:
    """The simplest play that would have taken most of what that player gave away."""
    found = player.predictability
    if not found.significant:
        habit = player.habits[0] if player.habits else None
        return f"{player.name} had a habit: {habit}" if habit else ""
    best = found.predictors[0]
    counts = np.bincount(np.frombuffer(match.moves[seat], np.uint8), minlength=match.rules.signs)
    margins = match.rules.payoff @ counts
    favourite, reply = int(counts.argmax()), int(margins.argmax())
    is_simple = margins[reply] >= LOOKALIKE_SHARE * best.margin and not player.suspect
    if is_simple and match.rules.payoff[reply, favourite] > 0:
        return (
            f"{player.name} played {SIGN_NAMES[favourite]} {counts[favourite] / match.rounds:.0%} "
            f"of the time, so always playing {SIGN_NAMES[reply]} would have scored "
            f"{margins[reply]:+,.0f} on those moves"
        )
    like = found.resembles
    if like and like.hit_rate >= NEAR_COPY and not player.suspect:
        return (
            f"{player.name} played like {like.policy}, so the row {like.row} would have scored "
            f"{like.margin:+,.0f} on those moves"
        )
    return (
        f"the row {best.row} foresaw {best.hit_rate:.0%} of {player.name}'s moves, and would have "
        f"scored {best.margin:+,.0f} on them"
    )
