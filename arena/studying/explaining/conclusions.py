"""The few sentences that an explanation opens with. They take the side of seat 0."""

import numpy as np

from arena.measuring.course import outcome
from arena.running.match import Match
from arena.showing.text import listed
from arena.studying.explaining import luck
from arena.studying.explaining.predictors import LOOKALIKE_SHARE
from arena.studying.explaining.profile import Profile
from arena.studying.explaining.suspects import NEAR_COPY
from policies.rules import SIGN_NAMES


def loser(match: Match) -> int:
    """The seat that forfeited, or else ended behind."""
    return match.forfeits[0].seat if match.forfeits else int(match.margin > 0)


def conclude(match: Match, ours: Profile, theirs: Profile) -> list[str]:
    """The result; whether it was luck; who played; and what we could have played."""
    if any(forfeit.seat == 0 for forfeit in match.forfeits):
        remedy = f"A forfeit loses whatever the margin, so that is what {ours.name} has to mend."
        return [outcome(match), remedy, *filter(None, [_culprits(ours, theirs)])]
    if not match.rounds:
        return [outcome(match)]
    sentences = _luck(match, ours, theirs), _culprits(ours, theirs), _lesson(match, ours, theirs)
    return [outcome(match), *filter(None, sentences)]


def _luck(match: Match, ours: Profile, theirs: Profile) -> str:
    if match.forfeits or not match.margin:
        return ""
    lead, behind = abs(match.margin), theirs if match.margin > 0 else ours
    size = f"({luck.deviations(lead, match.rounds, match.rules):.1f} standard deviations)"
    if not luck.is_beyond_luck(match):
        return f"A margin of {lead:,} is within luck {size}."
    verdict = f"A margin of {lead:,} is beyond luck {size}"
    if not behind.predictability.significant:
        return f"{verdict}."
    best = behind.predictability.predictors[0]
    return f"{verdict}: {best.row} foresaw {best.hit_rate:.0%} of the moves of {behind.name}."


def _culprits(*players: Profile) -> str:
    """Which suspects played, where some were given."""
    if players[0].suspects is None:
        return ""
    named = (
        f"The suspect {listed(p.fits[0], word='or')} played as {p.name}."
        for p in players
        if p.suspect
    )
    return " ".join(named) or "None of the suspects played."


def _lesson(match: Match, ours: Profile, theirs: Profile) -> str:
    """The simplest play that would have taken most of what the opponent gave away."""
    found, name = theirs.predictability, theirs.name
    if not found.significant:
        if theirs.habits:
            return f"{name} {theirs.habits[0]}."
        tried = found.predictors and not found.too_short
        unread = f"No policy that was tried foresaw {name} beyond luck." if tried else ""
        return f"{unread} {ours.name} {ours.habits[0]}.".lstrip() if ours.habits else unread
    best, (fits, same_move) = found.predictors[0], theirs.fits
    counts = np.bincount(np.frombuffer(match.moves[1], np.uint8), minlength=match.rules.signs)
    margins = match.rules.payoff @ counts
    favourite, reply = int(counts.argmax()), int(margins.argmax())
    is_simple = margins[reply] >= LOOKALIKE_SHARE * best.margin and not theirs.suspect
    play, margin = f"the row {best.row}", best.margin
    if is_simple and match.rules.payoff[reply, favourite] > 0:
        share = counts[favourite] / match.rounds
        finding = f"{name} played {SIGN_NAMES[favourite]} {share:.0%} of the time"
        play, margin = f"always playing {SIGN_NAMES[reply]}", margins[reply]
    elif found.resembles and (same_move or 0) >= NEAR_COPY and not theirs.suspect:
        finding = f"{name} played like {fits[0]}"
        if len(fits) > 1:
            finding = f"The moves of {name} fit {len(fits)} policies equally ({listed(fits)})"
        play, margin = f"the row {found.resembles.row}", found.resembles.margin
    else:
        finding = f"The best predictor foresaw {best.hit_rate:.0%} of the moves of {name}"
    if round(margin) <= match.margin:
        return f"{finding}, but {play} would have scored no more than {ours.name} did."
    return f"{finding}, so {play} would have scored {margin:+,.0f} on those moves."
