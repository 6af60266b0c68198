"""How one match went: its result in words, its curve, and where it turned."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from arena.running.match import Match
from arena.showing.curve import Curve
from arena.showing.display import Playback
from arena.showing.text import counted, plain

MAX_PHASES = 6
MIN_ROUNDS = 15
# The 99th percentile of the largest gap between a random walk and the line through its ends,
# in standard deviations of the whole walk (Kolmogorov's distribution).
CRITICAL_GAP = 1.628


@dataclass(frozen=True)
class Phase:
    """Rounds `first` to `last`, counted from 1, and what seat 0 gained in them."""

    first: int
    last: int
    margin: int


def seen_from(match: Match, seat: int) -> Match:
    """The match's moves and result with that seat first."""
    if not seat:
        return match
    forfeits = tuple(replace(forfeit, seat=1 - forfeit.seat) for forfeit in match.forfeits)
    return Match(match.players[::-1], match.rules, None, match.moves[::-1], forfeits)


def outcome(match: Match) -> str:
    """The result in words."""
    rounds, lead = counted(match.rounds, "round"), abs(match.margin)
    if match.forfeits:
        first = seen_from(match, match.forfeits[0].seat)
        standing = f"{lead:,} {'ahead' if first.margin > 0 else 'behind'}" if lead else "level"
        when = f", when {standing} after {rounds}" if match.rounds else ""
        return " ".join(
            f"{match.players[forfeit.seat]} forfeited at step {forfeit.step}{when * (not number)}: "
            f"{plain(str(forfeit.reason), 300).rstrip('.')}."
            for number, forfeit in enumerate(match.forfeits)
        )
    leader, other = match.players[:: -1 if match.margin < 0 else 1]
    if not lead:
        return f"{leader} and {other} were level after {rounds}."
    if match.score == 0.5:
        short = f"short of the {match.rules.threshold} that wins"
        return f"{leader} drew with {other}, {lead} ahead after {rounds}: {short}."
    return f"{leader} beat {other} by {lead:,} in {rounds}."


def spread(rounds: int, points: int) -> NDArray[np.int64]:
    """Up to that many rounds, evenly from 0 to the last."""
    return np.linspace(0, rounds, min(points, rounds + 1)).round().astype(np.int64)


def margins(match: Match, rounds: NDArray[np.int64]) -> NDArray[np.int64]:
    """Seat 0's margin after each of those rounds. It stands still after a forfeit."""
    return np.concatenate([[0], match.payoffs.cumsum()])[rounds.clip(max=match.rounds)]


def playback(match: Match, points: int = 1000) -> Playback:
    """The match to look at, with seat 0's margin at up to that many points."""
    rounds, threshold = spread(match.rounds, points), match.rules.threshold
    curve = Curve(
        rounds.tolist(),
        margins(match, rounds).tolist(),
        band=threshold if threshold > 1 else 0,
        turns=[phase.last for phase in phases(match.payoffs)[:-1]],
    )
    return Playback(match.players, curve, match.moves, match.rules.payoff.astype(int).tolist())


def phases(payoffs: NDArray[np.int64]) -> tuple[Phase, ...]:
    """Cut the match at its sharpest bend, again and again, until luck explains the rest."""
    spans = [(0, len(payoffs))] if len(payoffs) else []
    while spans and len(spans) < MAX_PHASES:
        (gap, cut), (start, end) = max((_bend(payoffs[a:b]), (a, b)) for a, b in spans)
        if gap < CRITICAL_GAP:
            break
        spans.remove((start, end))
        spans += [(start, start + cut), (start + cut, end)]
    return tuple(Phase(a + 1, b, int(payoffs[a:b].sum())) for a, b in sorted(spans))


def lead_taken(payoffs: NDArray[np.int64]) -> int | None:
    """The round from which the final leader stayed ahead, unless the match ended level."""
    margins = np.concatenate([[0], payoffs.cumsum()])
    if not margins[-1]:
        return None
    return int(np.flatnonzero(margins * margins[-1] <= 0)[-1]) + 1


def _bend(payoffs: NDArray[np.int64]) -> tuple[float, int]:
    """The size of the sharpest bend, and the number of rounds before it."""
    if len(payoffs) < 2 * MIN_ROUNDS or not payoffs.std():
        return 0.0, 0
    before = np.arange(MIN_ROUNDS, len(payoffs) - MIN_ROUNDS + 1)
    gaps = abs((payoffs - payoffs.mean()).cumsum())[before - 1]
    # The plain gap is the test. Weighted, it places a bend near either end better.
    cut = before[(gaps / np.sqrt(before * (len(payoffs) - before))).argmax()]
    return float(gaps.max() / (payoffs.std() * np.sqrt(len(payoffs)))), int(cut)
